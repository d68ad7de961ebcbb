/* A target with no vector code here gets one lane and one warning. The launcher needs no runtime.
 * RUN: %compile -m32 -ffreestanding -O2 -S %s -o %t.s 2>&1 | FileCheck %s --implicit-check-not=warning:
 * CHECK: warning: Lockstep has no vector code for this target, so SPMD code runs on one lane
 * RUN: FileCheck %s --input-file=%t.s --check-prefix=RESULT
 * RESULT: $46
 */
#include <lockstep.h>

__spmd int sum(void) {
    int total = ls_gang_size();
    foreach (i, 0, 10) total += i;
    return total;
}

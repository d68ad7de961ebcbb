/* What the core cannot take is refused in an SPMD function itself, once, whatever the ISAs.
 * RUN: not %compile -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
 */
#include <lockstep.h>
#include <setjmp.h>
#include <stdarg.h>

__spmd void assembly(void) {
    // CHECK-DAG: obstacles.c:[[@LINE+1]]:5: error: inline assembly
    __asm__("nop");
}

__spmd int jumps_back(jmp_buf place) {
    // CHECK-DAG: obstacles.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}setjmp
    if (setjmp(place)) return 1;
    return 0;
}

__spmd int first(int count, ...) {
    va_list arguments;
    // CHECK-DAG: obstacles.c:[[@LINE+1]]:5: error: {{.*}}va_start
    va_start(arguments, count);
    int value = va_arg(arguments, int);
    va_end(arguments);
    return value;
}

/* CRLF, a byte order mark, odd paths and non-ASCII names change neither results nor places.
 * RUN: rm -rf %t && mkdir -p "%t/a 'b' \"c\" é"
 * DEFINE: %{file} = "%t/a 'b' \"c\" é/ü x.c"
 * RUN: printf '\357\273\277' > %{file} && sed 's/$/\r/' %s >> %{file}
 * RUN: %compile -O2 -g %{file} -o %t/program && %t/program | FileCheck %s
 * RUN: %compile -x c - -o %t/program < %{file} && %t/program | FileCheck %s
 *
 * RUN: not %compile -DREFUSED -c %{file} -o %t/o 2>&1 | FileCheck %s --check-prefix=PLACE
 * RUN: %compile -DREFUSED -E %{file} -o %t/whole.i
 * RUN: not %compile -c %t/whole.i -o %t/o 2>&1 | FileCheck %s --check-prefix=PLACE
 * RUN: not %compile -DREFUSED -g -ffile-prefix-map=%t=/elsewhere -c %{file} -o %t/o 2>&1 \
 * RUN:   | FileCheck %s --check-prefix=PLACE
 */
#include <lockstep.h>
#include <stdio.h>

static int zähler = 3;

__spmd static void größe(int π) {
    // CHECK: "\n .L1: # ü 7
    printf("\"\\n .L1: # ü %d\n", π + zähler++);
}

#ifdef REFUSED
__spmd void leave(int n) {
    foreach (i, 0, n)
        // PLACE: /a 'b' "c" é/ü x.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}cannot leave
        if (i == 2) break;
}
#endif

int main(void) {
    größe(4);
    return 0;
}

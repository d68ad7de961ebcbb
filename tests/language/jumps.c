/* No jump may leave or enter a foreach. */
// RUN: not %compile -O2 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %compile -O0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <lockstep.h>

int by_return(int n, const int *in) {
    foreach (i, 0, n) {
        int value = in[i];
        // CHECK-DAG: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'break', 'return' and 'goto' cannot leave
        if (value < 0) return i;
    }
    return -1;
}

void by_break(int n, int *out) {
    foreach_2d (y, 0, n, x, 0, n) {
        // CHECK-DAG: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'break', 'return' and 'goto' cannot leave
        if (x > y) break;
        out[y * n + x] = 1;
    }
}

int by_goto(int n, int *out) {
    foreach (i, 0, n)
        for (int k = 0; k < 3; k++)
            // CHECK-DAG: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'break', 'return' and 'goto' cannot
            if (out[i]++ == k) goto failed;
    return 0;
failed:
    return 1;
}

void inwards(int n, int *out) {
    if (n == 1) goto inside;
    foreach (i, 0, n) {
        // CHECK-DAG: c:{{[0-9]+}}:{{[0-9]+}}: error: 'break', 'return' and 'goto' cannot leave or enter
        out[i] = 0;
    inside:
        out[n]++;
    }
}

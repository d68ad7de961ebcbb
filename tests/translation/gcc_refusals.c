/* GCC's own extensions are located errors in an SPMD function.
 * REQUIRES: gcc
 * RUN: not %compile -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
 * RUN: not %compile -O2 --coverage -fchecking=2 -c %s -o %t.o 2>&1 \
 * RUN:   | FileCheck %s --implicit-check-not=confused
 */
#include <lockstep.h>

// CHECK-DAG: gcc_refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: a nested function
__spmd int calls_nested(int x) {
    int add(int y) { return x + y; }
    return add(1);
}

void holds_nested(int *out) {
    // CHECK-DAG: gcc_refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: a nested function
    void clear(int *p) {
        foreach (i, 0, 8) p[i] = 0;
    }
    clear(out);
}

__spmd int decimal(int x) {
    // CHECK-DAG: gcc_refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: a decimal
    return (int)(x * 1.5DF);
}

__spmd int segment(long address) {
    // CHECK-DAG: gcc_refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: a named address space
    return *(__seg_fs int *)address;
}

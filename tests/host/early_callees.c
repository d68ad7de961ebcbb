/* A callee that is defined before lockstep.h has its own lines in messages, although Clang tracks
 * lines only where they may be needed.
 * RUN: not %compile -c %s -o %t.o 2>&1 | FileCheck %s --check-prefixes=STATIC,EXTERNAL
 * RUN: %compile -E %s -o %t.i
 * RUN: not %compile -c %t.i -o %t.o 2>&1 | FileCheck %s --check-prefixes=STATIC,EXTERNAL
 *
 * Where nothing foretells the header, Clang blames the call of an external one.
 * RUN: echo '#include "early_callees.c"' | not %compile -I%S -x c -c - -o %t.o 2>&1 | \
 * RUN:   FileCheck %s --check-prefixes=STATIC,%if clang %{CALL%} %else %{EXTERNAL%}
 */
// EXTERNAL-DAG: early_callees.c:[[#@LINE+1]]:{{[0-9]+}}: error: this writes memory
void shift_far(int *a, int i) { a[i] = a[i - 2] * 3; }
// STATIC-DAG: early_callees.c:[[#@LINE+1]]:{{[0-9]+}}: error: this writes memory
static void shift(int *a, int i) { a[i] = a[i - 1] * 3; }

#include <lockstep.h>

// STATIC-DAG: early_callees.c:[[#@LINE+1]]:{{[0-9]+}}: error: this writes memory
inline void shift_inline(int *a, int i) { a[i] = a[i - 3] * 3; }
extern void shift_inline(int *a, int i);

void inlined(int n, int *a) {
    foreach (i, 3, n) shift_inline(a, i);
}

void near(int n, int *a) {
    foreach (i, 1, n) shift(a, i);
}

void far(int n, int *a) {
    // CALL-DAG: early_callees.c:[[#@LINE+1]]:{{[0-9]+}}: error: this writes memory
    foreach (i, 2, n) shift_far(a, i);
}

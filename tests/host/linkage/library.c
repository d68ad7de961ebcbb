#include "library.h"

extern inline int triangle(int n);

/* The program has the strong definition. */
__attribute__((weak)) __spmd int weight(int x) { return x; }

__spmd int weighted_sum(int n) {
    int sum = 0;
    foreach (i, 0, n) sum += weight(i);
    return sum;
}

/* The program has a static of this name too. */
__spmd static int own(int n) { return triangle(n + 1); }

series *library_triangle(void) { return triangle; }
series *library_own(void) { return own; }

#ifndef LIBRARY_H
#define LIBRARY_H

#include <lockstep.h>

typedef int series(int n);

#pragma GCC visibility push(default)
__spmd int weight(int x);
__spmd int weighted_sum(int n);
series *library_triangle(void);
series *library_own(void);

__spmd inline int triangle(int n) {
    int sum = 0;
    foreach (i, 0, n) sum += i;
    return sum;
}
#pragma GCC visibility pop

__spmd static inline int squares(int n) {
    int sum = 0;
    foreach (i, 0, n) sum += i * i;
    return sum;
}

#endif

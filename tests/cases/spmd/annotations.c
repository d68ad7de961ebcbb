/* A lane function works from both plain C and SPMD code; __spmd_gang fixes the size; a varying
   local outlives its loop; steps give consecutive iterations to consecutive lanes from lo. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 684
#include "../data.h"

#ifdef __LOCKSTEP__
#define LANES(n) (n)
#else
#define LANES(n) 1
#endif

int ramp(__varying int x, __uniform const int *limit, int slope) {
    if (x > *limit) return *limit;
    return x * slope;
}

__spmd_gang(4) int narrow(int lo, int hi, const int *limit) {
    __varying int sum = 0, misplaced = 0;
    foreach (i, lo, hi) {
        sum += i % 3 ? ramp(i, limit, i & 3) : 1;
        misplaced |= (i - lo) % LANES(4) != ls_lane();
    }
    if (ls_gang_size() != LANES(4) || ls_any(misplaced)) return -1;
    return ls_reduce_add(sum);
}

__spmd_gang(64) int wide(int lo, int hi, const int *limit) {
    __varying int sum = 0, steps = 0, misplaced = 0;
    foreach (i, lo, hi) {
        __uniform int bias = *limit / 100;
        sum += ramp(i, limit, 2) + bias;
        misplaced |= i != lo + steps * LANES(64) + ls_lane();
        steps++;
    }
    if (ls_gang_size() != LANES(64) || ls_any(misplaced)) return -1;
    return ls_reduce_add(sum);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        int limit = 300 + rnd() % 300;
        printf("%d: %d %d %d\n", n, narrow(3, 3 + n, &limit), wide(7, 7 + n, &limit),
               ramp(n, &limit, 5));
    }
    return 0;
}

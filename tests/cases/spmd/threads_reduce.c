/* Under parallel_foreach, reductions count their initial value once, arg-max keeps C's choice
   among ties, and a local that is only assigned has the last iteration's value. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 960
#include "../data.h"

enum { MOST = 100003 };

__spmd void summarise(int n, const int *x) {
    int64_t sum = 123456;
    unsigned parity = 0xf00d;
    double halves = 0.25;
    int best = -1, where = -1, found = -2;
    parallel_foreach (i, 0, n) {
        sum += x[i];
        if (x[i] & 1) parity ^= 2654435761u * i;
        halves += x[i] * 0.5;
        if (x[i] > best) {
            best = x[i];
            where = i;
        }
        if (x[i] == 17) found = i;
    }
    printf("%d: %lld %08x %.2f, %d at %d, %d\n", n, (long long)sum, parity, halves, best, where,
           found);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int x[MOST];
    for (int i = 0; i < MOST; i++) x[i] = rnd() % 300;
    for (int k = 0; k < 5; k++) summarise(sizes[k], x);
    summarise(MOST, x);
    return 0;
}

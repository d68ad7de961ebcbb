/* Among ties, > keeps the first index and >= the last; a NaN never wins; a local that is only
   assigned keeps the last iteration's value, or its old one. */
#include <lockstep.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 658
#include "../data.h"

__spmd void extremes(int n, const float *f, const int *x) {
    float best = -1.0f;
    int low = 1000, first = -1, last = -1, found = -7, never = 42;
    foreach (i, 0, n) {
        if (f[i] > best) {
            best = f[i];
            first = i;
        }
        if (x[i] <= low) {
            low = x[i];
            last = i;
        }
        if (x[i] == 11) found = i;
        if (x[i] > 500) never = i;
    }
    printf("%d: %.1f at %d, %d at %d, %d, %d\n", n, best, first, low, last, found, never);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static float f[N];
    static int x[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) {
            f[i] = i % 9 == 4 ? NAN : (float)(rnd() % 14);
            x[i] = rnd() % 14;
        }
        extremes(n, f, x);
    }
    return 0;
}

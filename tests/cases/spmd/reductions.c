/* Every reduction operator on outer locals, some conditional, each with an initial value
   that would show if it were counted once for each lane. */
#include <lockstep.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 574
#include "../data.h"

__spmd void summarise(int n, const int *x, const float *f) {
    int sum = 1000, left = 77, low = 90000, every = 1, some = 0;
    unsigned product = 3, both = 0xfff0ffffu, either = 1u << 30, parity = 0x55;
    int64_t wide = -5;
    float total = 0.5f, high = -3.0f;
    foreach (i, 0, n) {
        sum += x[i];
        if (x[i] % 3 == 0) left -= x[i];
        product *= 2u * x[i] + 1;
        both &= ~(1u << x[i] % 13);
        if (x[i] > 70000) either |= x[i];
        parity ^= x[i];
        if (x[i] < low) low = x[i];
        every = every && x[i] > 300;
        some = some || x[i] > 79800;
        wide += (int64_t)x[i] * x[i];
        total += f[i];
        high = fmaxf(high, -f[i]);
    }
    printf("%d: %d %d %08x %08x %08x %08x %d %d %d %lld %.2f %.2f\n", n, sum, left, product, both,
           either, parity, low, every, some, (long long)wide, total, high);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int x[N];
    static float f[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) x[i] = rnd() % 80000, f[i] = (1 + rnd() % 64) * 0.25f;
        summarise(n, x, f);
    }
    return 0;
}

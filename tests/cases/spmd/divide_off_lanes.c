/* Lanes that are off hold a zero divisor, or INT_MIN over -1: the division must not trap. */
#include <limits.h>
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 154
#include "../data.h"

__spmd void divide(int n, const int *a, const int *b, int *q, uint64_t *wide) {
    foreach (i, 0, n) {
        int unsafe = b[i] == 0 || (a[i] == INT_MIN && b[i] == -1);
        q[i] = unsafe ? 12345 : a[i] / b[i];
        if (b[i] != 0) wide[i] = 0xfedcba9876543210u / (uint32_t)b[i] + (int64_t)a[i] % b[i];
    }
}

/* No condition at all: only the lanes past the end have a zero divisor. */
__spmd void tail(int n, unsigned *out) {
    foreach (i, 0, n) out[i] = 4000000000u / (unsigned)(n - i);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int a[N], b[N], q[N];
    static unsigned t[N];
    static uint64_t wide[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) {
            a[i] = rnd() % 4 ? (int)(rnd() >> 1) - 1000000000 : INT_MIN;
            b[i] = (int)(rnd() % 7) - 3;
        }
        divide(n, a, b, q, wide);
        tail(n, t);
        printf("%d: %08x %08x %08x\n", n, hash(q, sizeof q), hash(wide, sizeof wide),
               hash(t, sizeof t));
    }
    return 0;
}

/* Outside foreach, uniform side effects happen once. Inside, varargs calls, atomics and
   volatile stores happen once for each iteration that reaches them. */
#include <assert.h>
#include <lockstep.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 738
#include "../data.h"

__spmd int format(int n, const int *in, char (*text)[16], int *calls, _Atomic int *digits,
                  volatile int *port) {
    *calls += 1;
    printf("%d:", n);
    int *length = malloc((n + 1) * sizeof *length);
    if (!length) return -1;
    foreach (i, 0, n) {
        assert(in[i] >= 0);
        length[i] = 0;
        if (in[i] % 3 == 0) continue;
        length[i] = snprintf(text[i], sizeof text[i], "%d/%.1f", in[i], in[i] % 8 * 0.5);
        atomic_fetch_add(digits, length[i]);
        port[i] = in[i];
    }
    int longest = 0;
    foreach (i, 0, n)
        if (length[i] > longest) longest = length[i];
    free(length);
    return longest;
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int in[N], port[N];
    static char text[N][16];
    _Atomic int digits = 0;
    int calls = 0;
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) in[i] = rnd() % 20000;
        int longest = format(n, in, text, &calls, &digits, port);
        printf(" %d %d %d %08x %08x\n", longest, calls, atomic_load(&digits),
               hash(text, sizeof text), hash(port, sizeof port));
    }
    return 0;
}

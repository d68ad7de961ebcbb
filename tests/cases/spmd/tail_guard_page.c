/* Arrays of 1-, 2-, 4- and 8-byte elements end at an unmapped page: the last, partial step
   must not read or write past them, going forwards, backwards or with a stride. */
#define _DEFAULT_SOURCE
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEED 49
#include "../data.h"

__spmd void mix(int n, const uint8_t *a, const int16_t *b, const float *xyz, double *out,
                uint8_t *rev) {
    foreach (i, 0, n) {
        out[i] = a[i] + b[i] + xyz[3 * i] - xyz[3 * i + 2];
        rev[n - 1 - i] = a[i];
    }
}

/* The last element of `pairs` has no partner, so a wide load of both halves overruns. */
__spmd void evens(int n, const int *pairs, int *out) {
    foreach (i, 0, n) out[i] = pairs[2 * i];
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

/* Zeroed memory whose last byte is followed by a page that cannot be touched. */
static void *guarded(size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), span = (bytes + page - 1) / page * page;
    char *p = mmap(NULL, span + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED || mprotect(p + span, page, PROT_NONE)) exit(2);
    return p + span - bytes;
}

int main(void) {
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        int odd = n ? 2 * n - 1 : 0;
        uint8_t *a = guarded(n), *rev = guarded(n);
        int16_t *b = guarded(n * sizeof *b);
        float *xyz = guarded(3 * n * sizeof *xyz);
        double *out = guarded(n * sizeof *out);
        int *pairs = guarded(odd * sizeof *pairs), *picked = guarded(n * sizeof *picked);
        for (int i = 0; i < n; i++) a[i] = (uint8_t)rnd(), b[i] = (int)(rnd() % 60000) - 30000;
        for (int i = 0; i < 3 * n; i++) xyz[i] = rnd() % 4096 / 8.0f;
        for (int i = 0; i < odd; i++) pairs[i] = rnd() % 1000;
        mix(n, a, b, xyz, out, rev);
        evens(n, pairs, picked);
        printf("%d: %08x %08x %08x\n", n, hash(out, n * sizeof *out), hash(rev, n),
               hash(picked, n * sizeof *picked));
    }
    return 0;
}

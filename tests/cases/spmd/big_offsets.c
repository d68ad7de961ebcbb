/* An int index that fits in 32 bits, but whose byte offset does not (forwards and backwards).
   Only a few pages of the 6 GiB of address space are ever touched. */
#define _DEFAULT_SOURCE
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define SEED 649
#include "../data.h"

enum { SPOTS = 13, STRIDE = 1 << 26, WINDOW = 1 << 16 }; /* STRIDE counts doubles: 512 MiB */

__spmd void scatter(int n, double *base, const int *spot) {
    foreach (i, 0, n) base[spot[i] * STRIDE + i] = i + 0.5;
}

__spmd void gather(int n, const double *base, const double *last, const int *spot, double *out) {
    foreach (i, 0, n) {
        const double *row = last + (spot[i] - (SPOTS - 1)) * STRIDE;
        out[i] = row[i] + 4 * base[i % SPOTS * STRIDE + i];
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int spot[N];
    static double out[N];
    size_t bytes = (size_t)(SPOTS - 1) * STRIDE * sizeof(double) + WINDOW;
    double *base = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return 2;
    for (int s = 0; s < SPOTS; s++)
        if (mprotect(base + s * STRIDE, WINDOW, PROT_READ | PROT_WRITE)) return 2;
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) spot[i] = rnd() % SPOTS;
        scatter(n, base, spot);
        gather(n, base, base + (SPOTS - 1) * STRIDE, spot, out);
        printf("%d: %08x\n", n, hash(out, sizeof out));
    }
    return 0;
}

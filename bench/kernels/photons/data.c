#include "bench.h"

void photons(int n, const uint32_t *seed, float thickness, float absorption, int *bounces);

static int n, *bounces;
static uint32_t *seed;

void bench_setup(bool large) {
    n = large ? 30011 : 500;
    seed = bench_alloc(sizeof *seed * n);
    for (int i = 0; i < n; i++) seed[i] = bench_random() | 1;
    bounces = bench_output(BENCH_I32, n, BENCH_EXACT);
}

void bench_run(void) { photons(n, seed, 6, 0.01f, bounces); }

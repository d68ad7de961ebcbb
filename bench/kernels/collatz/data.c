#include "bench.h"

void collatz(int n, const uint32_t *start, int *steps);

static int n, *steps;
static uint32_t *start;

void bench_setup(bool large) {
    n = large ? 20011 : 500;
    start = bench_alloc(sizeof *start * n);
    /* From these, no orbit leaves 32 bits. */
    for (int i = 0; i < n; i++) start[i] = 1 + bench_random() % 100000;
    steps = bench_output(BENCH_I32, n, BENCH_EXACT);
}

void bench_run(void) { collatz(n, start, steps); }

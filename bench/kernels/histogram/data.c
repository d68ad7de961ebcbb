#include "bench.h"

void histogram(int n, const float *x, float lo, float hi, int bins, int *count);

enum { BINS = 512 };
static int n, *count;
static float *x;

void bench_setup(bool large) {
    n = large ? 300007 : 4000;
    x = bench_floats(n, -0.1f, 1.1f);
    count = bench_output(BENCH_I32, BINS, BENCH_EXACT);
}

void bench_run(void) { histogram(n, x, 0, 1, BINS, count); }

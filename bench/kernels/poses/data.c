#include "bench.h"

void poses(int n, const void *a, const void *b, void *out);

static int n;
static float *a, *b, *out;

void bench_setup(bool large) {
    n = large ? 20011 : 100;
    a = bench_floats((size_t)n * 16, -1, 1);
    b = bench_floats((size_t)n * 16, -1, 1);
    out = bench_output(BENCH_F32, (size_t)n * 16, BENCH_WITHIN(.abs = 1e-5));
}

void bench_run(void) { poses(n, a, b, out); }

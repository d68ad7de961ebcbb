#include "bench.h"

void particles(int n, const float *in, float dt, float *out);

static int n;
static float *in, *out;

void bench_setup(bool large) {
    n = large ? 100003 : 700;
    in = bench_floats((size_t)4 * n, -0.2f, 1.2f);
    out = bench_output(BENCH_F32, (size_t)4 * n, BENCH_WITHIN(.abs = 1e-6, .outliers = 1e-4));
}

void bench_run(void) { particles(n, in, 0.01f, out); }

#include "bench.h"

void transform(int n, const void *matrix, const void *in, void *out);

static const float matrix[3][4] = {
    {0.36f, 0.48f, -0.8f, 1}, {-0.8f, 0.6f, 0.1f, -2}, {0.48f, 0.64f, 0.6f, 3}};
static int n;
static float *in, *out;

void bench_setup(bool large) {
    n = large ? 200003 : 1000;
    in = bench_floats(3 * n, -1, 1);
    out = bench_output(BENCH_F32, 3 * n, BENCH_WITHIN(.abs = 1e-6));
}

void bench_run(void) { transform(n, matrix, in, out); }

#include "bench.h"

#include <math.h>

void fft(int n, const int *order, const float *signal, const float *cosine, const float *sine,
         float *re, float *im);

static int n, *order;
static float *samples, *cosine, *sine, *re, *im;

void bench_setup(bool large) {
    n = large ? 1 << 16 : 1 << 9;
    samples = bench_floats(n, -1, 1);
    order = bench_alloc(sizeof *order * n);
    cosine = bench_alloc(sizeof *cosine * n);
    sine = bench_alloc(sizeof *sine * n);
    order[0] = 0;
    for (int half = 1; half < n; half *= 2)
        for (int j = 0; j < half; j++) {
            order[half + j] = order[j] + n / (2 * half);
            cosine[half + j] = (float)cos(M_PI * j / half);
            sine[half + j] = (float)-sin(M_PI * j / half);
        }
    re = bench_output(BENCH_F32, n, BENCH_WITHIN(.abs = 1e-3));
    im = bench_output(BENCH_F32, n, BENCH_WITHIN(.abs = 1e-3));
}

void bench_run(void) { fft(n, order, samples, cosine, sine, re, im); }

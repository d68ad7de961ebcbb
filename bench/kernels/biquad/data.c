#include "bench.h"

void biquad(int channels, int frames, const void *sections, const float *in, float *out);

static int channels, frames;
static float *sections, *in, *out;

void bench_setup(bool large) {
    channels = large ? 70 : 24;
    frames = large ? 4001 : 128;
    /* Coefficients this small keep each filter stable. */
    sections = bench_floats((size_t)channels * 10, -0.45f, 0.45f);
    in = bench_floats((size_t)channels * frames, -1, 1);
    out = bench_output(BENCH_F32, (size_t)channels * frames, BENCH_WITHIN(.abs = 1e-5));
}

void bench_run(void) { biquad(channels, frames, sections, in, out); }

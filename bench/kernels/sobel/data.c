#include "bench.h"

void sobel(int w, int h, const uint8_t *in, uint8_t *out);

static int w, h;
static uint8_t *in, *out;

void bench_setup(bool large) {
    w = large ? 1279 : 150;
    h = large ? 719 : 40;
    in = bench_bytes((size_t)w * h);
    out = bench_output(BENCH_U8, (size_t)w * h, BENCH_EXACT);
}

void bench_run(void) { sobel(w, h, in, out); }

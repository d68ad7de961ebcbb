#include "bench.h"

void pyramid(int width, int height, const uint8_t *in, uint8_t *out);

static int width, height;
static uint8_t *in, *out;

void bench_setup(bool large) {
    width = large ? 427 : 35;
    height = large ? 240 : 20;
    in = bench_bytes((size_t)3 * (2 * width + 1) * (2 * height + 1));
    out = bench_output(BENCH_U8, (size_t)3 * width * height, BENCH_EXACT);
}

void bench_run(void) { pyramid(width, height, in, out); }

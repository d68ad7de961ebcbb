#include "bench.h"

void stereo(int width, int height, int shifts, const uint8_t *left, const uint8_t *right,
            uint8_t *depth);

enum { WINDOW = 7, SHIFTS = 16 };

static int width, height;
static uint8_t *left, *right, *depth;

void bench_setup(bool large) {
    width = large ? 631 : 70;
    height = large ? 97 : 9;
    size_t pixels = (size_t)(width + WINDOW + SHIFTS) * (height + WINDOW);
    left = bench_bytes(pixels);
    right = bench_bytes(pixels);
    depth = bench_output(BENCH_U8, (size_t)width * height, BENCH_EXACT);
}

void bench_run(void) { stereo(width, height, SHIFTS, left, right, depth); }

#include "bench.h"

void yuv(int width, int height, const uint8_t *luma, const uint8_t *blue, const uint8_t *red,
         uint8_t *out);

static int width, height;
static uint8_t *luma, *blue, *red, *out;

void bench_setup(bool large) {
    width = large ? 854 : 70;
    height = large ? 480 : 40;
    size_t pixels = (size_t)width * height;
    luma = bench_bytes(pixels);
    blue = bench_bytes(pixels / 4);
    red = bench_bytes(pixels / 4);
    out = bench_output(BENCH_U8, 4 * pixels, BENCH_EXACT);
}

void bench_run(void) { yuv(width, height, luma, blue, red, out); }

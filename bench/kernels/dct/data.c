#include "bench.h"

#include <math.h>

void dct(int across, int down, const float *basis, const uint8_t *image, float *out);

static int across, down;
static uint8_t *image;
static float *basis, *out;

void bench_setup(bool large) {
    across = large ? 81 : 12;
    down = large ? 45 : 6;
    basis = bench_alloc(64 * sizeof *basis);
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            basis[u * 8 + x] = (float)(sqrt(u ? 0.25 : 0.125) * cos((2 * x + 1) * u * M_PI / 16));
    image = bench_bytes((size_t)across * down * 64);
    out = bench_output(BENCH_F32, (size_t)across * down * 64, BENCH_WITHIN(.abs = 1e-3));
}

void bench_run(void) { dct(across, down, basis, image, out); }

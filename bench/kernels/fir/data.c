#include "bench.h"

void fir(int n, const int16_t *in, int count, const int16_t *taps, int32_t *out);

enum { TAPS = 33 };
static int n;
static int16_t *in, taps[TAPS];
static int32_t *out;

void bench_setup(bool large) {
    n = large ? 100003 : 1000;
    in = (int16_t *)bench_bytes(sizeof *in * (n + TAPS));
    for (int k = 0; k < TAPS; k++) taps[k] = (int16_t)(bench_random() % 2000 - 1000);
    out = bench_output(BENCH_I32, n, BENCH_EXACT);
}

void bench_run(void) { fir(n, in, TAPS, taps, out); }

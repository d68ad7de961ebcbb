#include "bench.h"

void binomial(int n, const float *spot, const float *strike, const float *years, const float *rate,
              const float *vol, float *price);

static int n;
static float *spot, *strike, *years, *rate, *vol, *price;

void bench_setup(bool large) {
    n = large ? 10007 : 200;
    spot = bench_floats(n, 70, 130);
    strike = bench_floats(n, 70, 130);
    years = bench_floats(n, 0.5f, 3);
    rate = bench_floats(n, 0.01f, 0.08f);
    vol = bench_floats(n, 0.15f, 0.6f);
    price = bench_output(BENCH_F32, n, BENCH_WITHIN(.abs = 2e-3, .rel = 1e-4));
}

void bench_run(void) { binomial(n, spot, strike, years, rate, vol, price); }

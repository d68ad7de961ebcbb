#include "bench.h"

void lattice(int width, int height, double rate, const double *now, double *next);

static int width, height;
static double *now, *next;

void bench_setup(bool large) {
    width = large ? 301 : 45;
    height = large ? 199 : 20;
    size_t count = (size_t)9 * width * height;
    now = bench_alloc(count * sizeof *now);
    for (size_t i = 0; i < count; i++) now[i] = bench_uniform(0.05f, 0.2f);
    next = bench_output(BENCH_F64, count, BENCH_WITHIN(.abs = 1e-12));
}

void bench_run(void) { lattice(width, height, 1.2, now, next); }

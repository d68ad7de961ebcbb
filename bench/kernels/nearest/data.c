#include "bench.h"

void nearest(int n, int centres, int dimension, const float *point, const float *centre,
             float *distance);

enum { CENTRES = 10 };
static int n, dimension;
static float *point, *centre, *distance;

void bench_setup(bool large) {
    n = large ? 10007 : 200;
    dimension = large ? 50 : 19;
    point = bench_floats((size_t)n * dimension, -1, 1);
    centre = bench_floats((size_t)CENTRES * dimension, -1, 1);
    distance = bench_output(BENCH_F32, n, BENCH_WITHIN(.rel = 1e-5));
}

void bench_run(void) { nearest(n, CENTRES, dimension, point, centre, distance); }

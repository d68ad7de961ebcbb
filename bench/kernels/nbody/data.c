#include "bench.h"

void nbody(int n, const float *x, const float *y, const float *z, const float *mass, float *ax,
           float *ay, float *az);

static int n;
static float *position[3], *mass, *acceleration[3];

void bench_setup(bool large) {
    n = large ? 2531 : 200;
    mass = bench_floats(n, 0.5f / n, 1.5f / n);
    for (int d = 0; d < 3; d++) {
        position[d] = bench_floats(n, -1, 1);
        acceleration[d] = bench_output(BENCH_F32, n, BENCH_WITHIN(.abs = 5e-6, .rel = 1e-5));
    }
}

void bench_run(void) {
    nbody(n, position[0], position[1], position[2], mass, acceleration[0], acceleration[1],
          acceleration[2]);
}

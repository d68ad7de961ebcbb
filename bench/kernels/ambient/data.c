#include "bench.h"

typedef struct {
    float x, y, z, radius;
} sphere;

void ambient(int w, int h, int samples, const sphere *spheres, int count, float *image);

enum { SPHERES = 4, SAMPLES = 32 };
static int w, h;
static sphere spheres[SPHERES];
static float *image;

void bench_setup(bool large) {
    w = large ? 203 : 43;
    h = large ? 131 : 28;
    for (int i = 0; i < SPHERES; i++) {
        float radius = bench_uniform(0.35f, 0.55f);
        spheres[i] = (sphere){1.1f * i - 1.65f, radius, bench_uniform(-3.6f, -2.4f), radius};
    }
    /* A ray that grazes a sphere may fall on either side. */
    image = bench_output(BENCH_F32, w * h, BENCH_WITHIN(.abs = 1e-6, .outliers = 0.003));
}

void bench_run(void) { ambient(w, h, SAMPLES, spheres, SPHERES, image); }

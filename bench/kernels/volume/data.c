#include "bench.h"

#include <math.h>

void volume(int w, int h, const float *grid, int n, float *image);

enum { PUFFS = 12 };
static int w, h, n;
static float *grid, *image;

void bench_setup(bool large) {
    w = large ? 139 : 43;
    h = large ? 107 : 30;
    n = large ? 67 : 21;
    grid = bench_floats(n * n * n, 0, 0);
    for (int puff = 0; puff < PUFFS; puff++) {
        float cx = bench_uniform(0.25f, 0.75f) * n, cy = bench_uniform(0.25f, 0.75f) * n;
        float cz = bench_uniform(0.25f, 0.75f) * n, radius = bench_uniform(0.12f, 0.24f) * n;
        for (int z = cz - radius; z <= cz + radius; z++)
            for (int y = cy - radius; y <= cy + radius; y++)
                for (int x = cx - radius; x <= cx + radius; x++) {
                    float r2 = (x - cx) * (x - cx) + (y - cy) * (y - cy) + (z - cz) * (z - cz);
                    grid[(z * n + y) * n + x] +=
                        fmaxf(1 - r2 / (radius * radius), 0) * bench_uniform(10, 20);
                }
    }
    /* A ray that is all but spent may take one step more or fewer. */
    image = bench_output(BENCH_F32, w * h, BENCH_WITHIN(.abs = 2e-5, .outliers = 0.001));
}

void bench_run(void) { volume(w, h, grid, n, image); }

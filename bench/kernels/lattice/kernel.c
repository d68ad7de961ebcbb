/* One step of a lattice Boltzmann fluid, in double precision: nine planes, with wrapped edges. */
#include <lockstep.h>

static const int ACROSS[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1},
                 DOWN[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double WEIGHT[9] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static int wrap(int x, int length) { return x < 0 ? x + length : x >= length ? x - length : x; }

__spmd void lattice(int width, int height, double rate, const double *now, double *next) {
    int plane = width * height;
    foreach_2d (y, 0, height, x, 0, width) {
        double f[9], density = 0, u = 0, v = 0;
        for (int k = 0; k < 9; k++) {
            f[k] = now[k * plane + wrap(y - DOWN[k], height) * width + wrap(x - ACROSS[k], width)];
            density += f[k];
            u += ACROSS[k] * f[k];
            v += DOWN[k] * f[k];
        }
        u /= density;
        v /= density;
        for (int k = 0; k < 9; k++) {
            double along = 3 * (ACROSS[k] * u + DOWN[k] * v);
            double settled =
                WEIGHT[k] * density * (1 + along + along * along / 2 - 1.5 * (u * u + v * v));
            next[k * plane + y * width + x] = f[k] + rate * (settled - f[k]);
        }
    }
}

/* One step of the 3D wave equation on a 19-point star: many unaligned, overlapping loads. */
#include <lockstep.h>

enum { HALO = 3 };

__spmd void stencil(int nx, int ny, int nz, const float *weight, const float *speed,
                    const float *before, const float *now, float *next) {
    float w0 = weight[0], w1 = weight[1], w2 = weight[2], w3 = weight[3];
    int row = nx, slab = nx * ny;
    for (int z = HALO; z < nz - HALO; z++) {
        foreach_2d (y, HALO, ny - HALO, x, HALO, nx - HALO) {
            int i = z * slab + y * row + x;
#define RING(r)                                                                                    \
    (now[i - r] + now[i + r] + now[i - r * row] + now[i + r * row] + now[i - r * slab] +           \
     now[i + r * slab])
            float laplacian = w0 * now[i] + w1 * RING(1) + w2 * RING(2) + w3 * RING(3);
            next[i] = 2 * now[i] - before[i] + speed[i] * laplacian;
        }
    }
}

/* Escape counts over the whole Mandelbrot set: a short dependent loop whose lanes finish apart. */
#include <lockstep.h>

static int escape(float cr, float ci, int limit) {
    float zr = 0, zi = 0;
    int n = 0;
    for (; n < limit && zr * zr + zi * zi <= 4; n++) {
        float t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = t;
    }
    return n;
}

__spmd void mandelbrot(int w, int h, int limit, int *out) {
    float dx = 3.0f / w, dy = 2.0f / h;
    foreach_2d (y, 0, h, x, 0, w) out[y * w + x] = escape(x * dx - 2, y * dy - 1, limit);
}

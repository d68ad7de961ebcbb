/* The cosine transform of each 8 by 8 block of an image: a block for each lane. */
#include <lockstep.h>
#include <stdint.h>

__spmd void dct(int across, int down, const float *basis, const uint8_t *image, float *out) {
    foreach_2d (by, 0, down, bx, 0, across) {
        float rows[8][8];
        for (int y = 0; y < 8; y++)
            for (int u = 0; u < 8; u++) {
                float sum = 0;
                for (int x = 0; x < 8; x++)
                    sum += basis[u * 8 + x] * (image[((by * 8 + y) * across + bx) * 8 + x] - 128);
                rows[y][u] = sum;
            }
        for (int v = 0; v < 8; v++)
            for (int u = 0; u < 8; u++) {
                float sum = 0;
                for (int y = 0; y < 8; y++) sum += basis[v * 8 + y] * rows[y][u];
                out[(by * across + bx) * 64 + v * 8 + u] = sum;
            }
    }
}

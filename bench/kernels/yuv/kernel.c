/* Video planes, with colour at half the resolution, to pixels of four bytes. */
#include <lockstep.h>
#include <stdint.h>

static uint8_t saturate(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

__spmd void yuv(int width, int height, const uint8_t *luma, const uint8_t *blue, const uint8_t *red,
                uint8_t *out) {
    foreach_2d (y, 0, height, x, 0, width) {
        int at = y * width + x, coarse = y / 2 * (width / 2) + x / 2;
        int c = 298 * (luma[at] - 16) + 128, d = blue[coarse] - 128, e = red[coarse] - 128;
        out[4 * at] = saturate((c + 409 * e) >> 8);
        out[4 * at + 1] = saturate((c - 100 * d - 208 * e) >> 8);
        out[4 * at + 2] = saturate((c + 516 * d) >> 8);
        out[4 * at + 3] = 255;
    }
}

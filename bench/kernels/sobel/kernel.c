/* Edge strength of a byte image, with coordinates clamped at its borders. */
#include <lockstep.h>
#include <stdint.h>
#include <stdlib.h>

static int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

__spmd void sobel(int w, int h, const uint8_t *in, uint8_t *out) {
    foreach_2d (y, 0, h, x, 0, w) {
        const uint8_t *up = in + clamp(y - 1, h - 1) * w, *level = in + y * w;
        const uint8_t *down = in + clamp(y + 1, h - 1) * w;
        int left = clamp(x - 1, w - 1), right = clamp(x + 1, w - 1);
        int across =
            up[right] + 2 * level[right] + down[right] - up[left] - 2 * level[left] - down[left];
        int along = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
        int strength = abs(across) + abs(along);
        out[y * w + x] = strength > 255 ? 255 : strength;
    }
}

/* Alpha blending of byte planes: C says int, but every value fits in 16 bits. */
#include <lockstep.h>
#include <stdint.h>

__spmd void blend(int n, const uint8_t *front, const uint8_t *back, const uint8_t *alpha,
                  uint8_t *out) {
    foreach (i, 0, n) out[i] = (front[i] * alpha[i] + back[i] * (255 - alpha[i]) + 127) / 255;
}

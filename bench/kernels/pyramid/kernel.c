/* Halves an RGB image with a 3 by 3 binomial filter, as for the next level of a pyramid. */
#include <lockstep.h>
#include <stdint.h>

__spmd void pyramid(int width, int height, const uint8_t *in, uint8_t *out) {
    static const int taps[3] = {1, 2, 1};
    int row = 2 * width + 1;
    foreach_2d (y, 0, height, x, 0, width)
        for (int channel = 0; channel < 3; channel++) {
            int sum = 8;
            for (int dy = 0; dy < 3; dy++)
                for (int dx = 0; dx < 3; dx++)
                    sum +=
                        taps[dy] * taps[dx] * in[((2 * y + dy) * row + 2 * x + dx) * 3 + channel];
            out[(y * width + x) * 3 + channel] = (uint8_t)(sum >> 4);
        }
}

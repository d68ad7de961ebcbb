/* For each pixel, the shift at which a window of the other image is most like its own. */
#include <limits.h>
#include <lockstep.h>
#include <stdint.h>
#include <stdlib.h>

enum { WINDOW = 7 };

__spmd void stereo(int width, int height, int shifts, const uint8_t *left, const uint8_t *right,
                   uint8_t *depth) {
    int row = width + WINDOW + shifts;
    foreach_2d (y, 0, height, x, 0, width) {
        int least = INT_MAX, best = 0;
        for (int shift = 0; shift < shifts; shift++) {
            int sum = 0;
            for (int dy = 0; dy < WINDOW; dy++)
                for (int dx = 0; dx < WINDOW; dx++) {
                    int at = (y + dy) * row + x + dx;
                    sum += abs(left[at] - right[at + shift]);
                }
            if (sum < least) least = sum, best = shift;
        }
        depth[y * width + x] = best;
    }
}

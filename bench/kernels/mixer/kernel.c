/* Mixes stereo tracks of 16-bit samples, each with its own gains, and clips the sum. */
#include <lockstep.h>
#include <stdint.h>

struct frame {
    int16_t left, right;
};

static int16_t clip(int x) { return x < INT16_MIN ? INT16_MIN : x > INT16_MAX ? INT16_MAX : x; }

__spmd void mixer(int frames, int tracks, const struct frame *in, const struct frame *gain,
                  struct frame *out) {
    foreach (i, 0, frames) {
        int left = 0, right = 0;
        for (int track = 0; track < tracks; track++) {
            left += in[track * frames + i].left * gain[track].left >> 15;
            right += in[track * frames + i].right * gain[track].right >> 15;
        }
        out[i].left = clip(left);
        out[i].right = clip(right);
    }
}

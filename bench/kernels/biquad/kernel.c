/* Two recursive filters in series on interleaved audio: a channel for each lane, and a chain of
 * dependent operations through time. */
#include <lockstep.h>

struct section {
    float b0, b1, b2, a1, a2;
};

__spmd void biquad(int channels, int frames, const struct section *sections, const float *in,
                   float *out) {
    foreach (channel, 0, channels) {
        struct section s[2] = {sections[2 * channel], sections[2 * channel + 1]};
        float first[2] = {0}, second[2] = {0};
        for (int frame = 0; frame < frames; frame++) {
            float x = in[frame * channels + channel];
            for (int k = 0; k < 2; k++) {
                float y = s[k].b0 * x + first[k];
                first[k] = s[k].b1 * x - s[k].a1 * y + second[k];
                second[k] = s[k].b2 * x - s[k].a2 * y;
                x = y;
            }
            out[frame * channels + channel] = x;
        }
    }
}

struct section {
    float b0, b1, b2, a1, a2;
};

export void biquad(uniform int channels, uniform int frames, const uniform section sections[],
                   const uniform float samples[], uniform float out[]) {
    foreach (channel = 0 ... channels) {
        section s[2] = {sections[2 * channel], sections[2 * channel + 1]};
        float first[2] = {0, 0}, second[2] = {0, 0};
        for (uniform int frame = 0; frame < frames; frame++) {
            float x = samples[frame * channels + channel];
            for (uniform int k = 0; k < 2; k++) {
                float y = s[k].b0 * x + first[k];
                first[k] = s[k].b1 * x - s[k].a1 * y + second[k];
                second[k] = s[k].b2 * x - s[k].a2 * y;
                x = y;
            }
            out[frame * channels + channel] = x;
        }
    }
}

static inline float next_uniform(unsigned int &state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (float)(int)(state >> 8) * 0x1p-24f;
}

export void photons(uniform int n, uniform const unsigned int seed[], uniform float thickness,
                    uniform float absorption, uniform int bounces[]) {
    foreach (i = 0 ... n) {
        unsigned int state = seed[i];
        float depth = thickness / 4;
        int count = 0;
        bool goes_on;
        do {
            depth += next_uniform(state) - 0.5f;
            count++;
            goes_on = and(and(depth > 0, depth < thickness), next_uniform(state) > absorption);
        } while (goes_on);
        bounces[i] = count;
    }
}

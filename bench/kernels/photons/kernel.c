/* Monte Carlo transport through a slab: each photon scatters until it leaves or is absorbed. */
#include <lockstep.h>
#include <stdint.h>

static float next_uniform(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)(int)(*state >> 8) * 0x1p-24f;
}

__spmd void photons(int n, const uint32_t *seed, float thickness, float absorption, int *bounces) {
    foreach (i, 0, n) {
        uint32_t state = seed[i];
        float depth = thickness / 4;
        int count = 0;
        do {
            depth += next_uniform(&state) - 0.5f;
            count++;
        } while (depth > 0 && depth < thickness && next_uniform(&state) > absorption);
        bounces[i] = count;
    }
}

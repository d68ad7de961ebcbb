/* European put prices on a binomial tree: each lane sweeps an array of its own. */
#include <lockstep.h>
#include <math.h>

enum { STEPS = 64 };

static float put_price(float spot, float strike, float years, float rate, float vol) {
    float dt = years / STEPS;
    float up = expf(vol * sqrtf(dt)), down = 1 / up, growth = expf(rate * dt);
    float chance = (growth - down) / (up - down);
    float weight_up = chance / growth, weight_down = (1 - chance) / growth;

    float value[STEPS + 1];
    for (int j = 0; j <= STEPS; j++) value[j] = fmaxf(strike - spot * powf(up, 2 * j - STEPS), 0);
    for (int step = STEPS; step > 0; step--)
        for (int j = 0; j < step; j++) value[j] = weight_down * value[j] + weight_up * value[j + 1];
    return value[0];
}

__spmd void binomial(int n, const float *spot, const float *strike, const float *years,
                     const float *rate, const float *vol, float *price) {
    foreach (i, 0, n) price[i] = put_price(spot[i], strike[i], years[i], rate[i], vol[i]);
}

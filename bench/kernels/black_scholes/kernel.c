/* European call prices in closed form: straight-line code, mostly log, exp, sqrt and division. */
#include <lockstep.h>
#include <math.h>

/* Abramowitz and Stegun, formula 26.2.17. */
static float normal_cdf(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float series = t * (0.31938153f +
                        t * (-0.35656378f + t * (1.7814779f + t * (-1.8212560f + t * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

__spmd void black_scholes(int n, const float *spot, const float *strike, const float *years,
                          const float *rate, const float *vol, float *price) {
    foreach (i, 0, n) {
        float s = spot[i], k = strike[i], t = years[i], r = rate[i], v = vol[i];
        float spread = v * sqrtf(t);
        float d1 = (logf(s / k) + (r + 0.5f * v * v) * t) / spread;
        price[i] = s * normal_cdf(d1) - k * expf(-r * t) * normal_cdf(d1 - spread);
    }
}

/* An audio filter in 16-bit fixed point: a uniform inner loop of widening products. */
#include <lockstep.h>
#include <stdint.h>

__spmd void fir(int n, const int16_t *in, int count, const int16_t *taps, int32_t *out) {
    foreach (i, 0, n) {
        int sum = 0;
        for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
        out[i] = sum >> 8;
    }
}

/* What AVX-512 does in one instruction is not done in many. */
// REQUIRES: sse2
// RUN: %compile -O2 -march=icelake-server -S %s -o %t.s
// RUN: not grep -E 'vpinsr|vpextr|vinsertps|vpalignr' %t.s
// RUN: grep -E 'vperm[it]2b' %t.s
// RUN: grep -E 'vp(add|sub)d.*\{%%k' %t.s
#include <lockstep.h>
#include <stdint.h>

void sum_channels(int n, const uint8_t *rgb, uint16_t *sums) {
    foreach (i, 0, n) sums[i] = rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2];
}

void move_fields(int n, const float *from, float *to) {
    foreach (i, 0, n) {
        float a = from[5 * i], b = from[5 * i + 3];
        to[7 * i + 5] = a, to[7 * i + 1] = b;
    }
}

void count_steps(int n, const float *x, int *counts) {
    foreach (i, 0, n) {
        int count = 0;
        float y = x[i];
        while (y > 1) y *= 0.7f, count++;
        counts[i] = count;
    }
}

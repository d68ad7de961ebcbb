/* Saturating arithmetic in the first operand's type, ls_rcp and ls_rsqrt within their error,
   exact math functions, bit built-ins, and hints that change no result. */
#include <lockstep.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 198
#include "../data.h"

struct row {
    int32_t s32;
    uint32_t bits;
    float exact;
    int16_t s16;
    uint8_t up, down;
};

__spmd int compute(int n, const uint32_t *in, struct row *out, float *streamed) {
    int inexact = 0;
    foreach (i, 0, n) {
        uint32_t x = in[i];
        ls_assume(x != 0);
        ls_prefetch(&in[i]);
        uint8_t a = x & 255, b = x >> 8 & 255;
        int16_t c = (int)(x & 0xffff) - 32768, d = (int)(x >> 16) - 32768;
        out[i].up = ls_add_sat(a, b);
        out[i].down = ls_sub_sat(a, b);
        out[i].s16 = ls_sub_sat(c, d);
        out[i].s32 = ls_add_sat(c * 65536, d * 65536);
        out[i].bits = __builtin_popcount(x) + 64 * __builtin_clz(x) + (__builtin_bswap32(x) << 12);
        float f = (x % 100000 + 1) / 64.0f;
        out[i].exact = ls_coherent(f > 20) ? sqrtf(f) + floorf(f) : fabsf(3 - f);
        ls_stream_store(&streamed[i], f);
        inexact += fabs((double)ls_rcp(f) * f - 1) > 4e-7;
        inexact += fabs((double)ls_rsqrt(f) * sqrt(f) - 1) > 4e-7;
    }
    return inexact;
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static uint32_t in[N];
    static struct row out[N];
    static float streamed[N + 1];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) in[i] = rnd() | 1u << i % 32;
        int inexact = compute(n, in, out, streamed + 1);
        printf("%d: %d inexact, %08x %08x\n", n, inexact, hash(out, sizeof out),
               hash(streamed, sizeof streamed));
    }
    return 0;
}

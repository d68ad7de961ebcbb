/* Conversions between unsigned and floating types are bit-exact, with the top bit set and
   where rounding twice would differ; also long double and _Float16. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 695
#include "../data.h"

struct result {
    double d32, d64;
    uint64_t back64;
    float f32, f64, s64, half;
    uint32_t back32, extended;
};

__spmd void convert(int n, const uint64_t *in, struct result *out) {
    foreach (i, 0, n) {
        uint64_t x = in[i];
        uint32_t high = (uint32_t)(x >> 32);
        out[i].f32 = (float)high;
        out[i].d32 = high;
        out[i].f64 = (float)x;
        out[i].d64 = (double)x;
        out[i].s64 = (float)-(int64_t)(x >> 1);
        out[i].back32 = (uint32_t)((float)high * 0.875f);
        out[i].back64 = (uint64_t)((double)x * 0.875);
        out[i].extended = (uint32_t)((long double)high / 4 + 0.5L);
        _Float16 h = (_Float16)((float)(high >> 12) / 32);
        out[i].half = h;
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static const uint64_t edges[] = {UINT64_MAX,
                                     0,
                                     1,
                                     0x8000000000000000u,
                                     0x8000008000000001u,
                                     0x8000000000000401u,
                                     0x7fffffffffffffffu,
                                     0x8000008100000000u};
    static uint64_t in[N];
    static struct result out[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) {
            uint64_t high = rnd();
            in[i] = i % 5 ? high << 32 | rnd() : edges[i / 5 % 8];
        }
        convert(n, in, out);
        printf("%d: %08x\n", n, hash(out, sizeof out));
    }
    printf("%a %a\n", out[20].f64, out[25].d64);
    return 0;
}

/* ls_rcp and ls_rsqrt are within 2 ULP over the whole range, and exact at its ends. */
// RUN: %compile -O2 %isa=%best_isa %s -o %t -lm && %t
#include <float.h>
#include <lockstep.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLES = 1 << 17, ODD_STEP = 32771 };

static const float edges[] = {
    0,        FLT_TRUE_MIN, 0x1p-129f, 0x1.fffffp-129f, 0x1p-128f,     FLT_MIN, 0x1.00001p-128f,
    0x1p126f, 0x1p127f,     FLT_MAX,   INFINITY,        0x1.001p-128f, 1,       NAN};
enum { EDGES = sizeof edges / sizeof *edges, COUNT = SAMPLES + 2 * EDGES };

static int failures;

static bool is_close(float got, double exact) {
    if (isnan(exact)) return isnan(got);
    if (!signbit(got) != !signbit(exact)) return false;
    if (exact == 0 || isinf((float)exact)) return got == (float)exact;
    return fabs(got - exact) <= 2 * fmax(ldexp(FLT_EPSILON, ilogb(exact)), FLT_TRUE_MIN);
}

static void check(const char *name, float x, float got, double exact) {
    if (!is_close(got, exact) && failures++ < 20)
        printf("%s(%a) is %a, not %a\n", name, x, got, exact);
}

int main(void) {
    static float x[COUNT], inverse[COUNT], inverse_root[COUNT];
    for (uint32_t i = 0; i < SAMPLES; i++) memcpy(&x[i], &(uint32_t){i * ODD_STEP}, sizeof *x);
    for (int i = 0; i < 2 * EDGES; i++) x[SAMPLES + i] = i % 2 ? -edges[i / 2] : edges[i / 2];
    foreach (i, 0, COUNT) {
        inverse[i] = ls_rcp(x[i]);
        inverse_root[i] = ls_rsqrt(x[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        check("ls_rcp", x[i], inverse[i], 1.0 / x[i]);
        check("ls_rsqrt", x[i], inverse_root[i], 1 / sqrt(x[i]));
    }
    return failures > 0;
}

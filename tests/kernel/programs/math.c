/* Math in a kernel is within 3.5 ULP of the host's long double, and has C's special values.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/math.ptx
 * RUN: not grep _bundled %t.d/math.ptx
 */
#include "harness.h"

#include <float.h>
#include <math.h>

enum { N = 2048 };

// clang-format off
#define UNARY(X)                                                                                   \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh)         \
    X(atanh) X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sqrt) X(cbrt) X(erf)       \
    X(erfc) X(tgamma) X(floor) X(ceil) X(trunc) X(round) X(rint) X(fabs) X(logb)
// clang-format on
#define BINARY(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder) X(fmin) X(fmax) X(fdim) X(copysign)

#define NUMBER(name) name##_number,
enum { UNARY(NUMBER) BINARY(NUMBER) RSQRT, RCP, FUNCTIONS };

struct sample {
    double x, y, as_double[FUNCTIONS];
    float as_float[FUNCTIONS];
};

__kernel void evaluate(struct sample *samples) {
    struct sample *s = &samples[ls_global_id(0)];
    double x = s->x, y = s->y;
#define ONE(name)                                                                                  \
    s->as_double[name##_number] = name(x), s->as_float[name##_number] = name##f((float)x);
#define TWO(name)                                                                                  \
    s->as_double[name##_number] = name(x, y),                                                      \
    s->as_float[name##_number] = name##f((float)x, (float)y);
    UNARY(ONE)
    BINARY(TWO)
    s->as_float[RSQRT] = ls_rsqrt(x);
    s->as_float[RCP] = ls_rcp(x);
}

static void compare(const char *name, const struct sample *s, double got, long double exact,
                    int is_float, double allowed) {
    double rounded = is_float ? (float)exact : (double)exact;
    if (got == rounded || (isnan(got) && isnan(rounded))) return;
    long double least = is_float ? FLT_MIN : DBL_MIN, size = fmaxl(fabsl(exact), least);
    long double error =
        fabsl(got - exact) / ldexpl(is_float ? FLT_EPSILON : DBL_EPSILON, ilogbl(size));
    if (error <= allowed) return;
    printf("%s%s(%a, %a) is %a, not %La\n", name, is_float ? "f" : "", s->x, s->y, got, exact);
    exit(1);
}

/* A float, so that both types get the same argument. */
static double argument(uint32_t i) {
    static const float special[] = {0,   -0.0f,   1,       -1,     INFINITY, -INFINITY,
                                    NAN, FLT_MIN, FLT_MAX, 1e-42f, 0.5f,     2.5f};
    uint32_t bits = scramble(i);
    if (bits % 16 == 0) return special[bits / 16 % COUNT(special)];
    return ldexpf((float)bits / (1 << 23) - 1,
                  bits % 3 ? (int)(bits % 11) - 3 : (int)(bits % 239) - 120);
}

int main(void) {
    static struct sample samples[N];
    open_device();
    for (int i = 0; i < N; i++) samples[i].x = argument(i), samples[i].y = argument(N + i);
    RUN(samples, ls_grid1(N, 1024), evaluate(data));
    for (const struct sample *s = samples; s < samples + N; s++) {
#define COMPARE(name, ...)                                                                         \
    compare(#name, s, s->as_double[name##_number], name##l(__VA_ARGS__), 0, 3.5);                  \
    compare(#name, s, s->as_float[name##_number], name##l(__VA_ARGS__), 1, 3.5);
#define COMPARE_ONE(name) COMPARE(name, s->x)
#define COMPARE_TWO(name) COMPARE(name, s->x, s->y)
        UNARY(COMPARE_ONE)
        BINARY(COMPARE_TWO)
        compare("ls_rsqrt", s, s->as_float[RSQRT], 1 / sqrtl(s->x), 1, 2);
        compare("ls_rcp", s, s->as_float[RCP], 1.0L / s->x, 1, 2);
    }
    return finish();
}

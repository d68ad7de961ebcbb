/* On a GPU, some float functions use the hardware's estimates. This tries them on every float
 * against their double forms, and prints the worst errors to the standard error. */
#include "../programs/harness.h"

#include <float.h>
#include <math.h>

/* The exponent takes the result over the whole range. */
#define TO_SOME_POWER(pow, x) pow(x, (float)(scramble(bits) % 30011 / 100.0 - 150) / log2f(x))
// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(exp, expf(x), exp(x)) X(exp2, exp2f(x), exp2(x)) X(tanh, tanhf(x), tanh(x))                  \
    X(log1p, log1pf(x), log1p(x)) X(asinh, asinhf(x), asinh(x)) X(acosh, acoshf(x), acosh(x))      \
    X(atanh, atanhf(x), atanh(x)) X(erfc, erfcf(x), erfc(x))                                       \
    X(pow, TO_SOME_POWER(powf, x), TO_SOME_POWER(pow, x))                                          \
    X(rsqrt, ls_rsqrt(fmaxf(x, -1) * fmaxf(x, -1) + FLT_MIN), 1 / sqrt(fmaxf(x, -1) * fmaxf(x, -1) + FLT_MIN))
// clang-format on

/* In thousandths of a unit in the last place. */
static int error_of(float result, double exact) {
    float rounded = (float)exact;
    if (isnan(result) || isnan(rounded)) return isnan(result) && isnan(rounded) ? 0 : INT32_MAX;
    if (!signbit(result) != !signbit(rounded)) return INT32_MAX;
    if (isinf(result) && isinf(rounded)) return 0;
    double size = fmin(fmax(fabs(exact), FLT_MIN), FLT_MAX);
    double got = isinf(result) ? copysign(0x1p128, result) : result;
    return (int)fmin(1000 * fabs(got - exact) / ldexp(FLT_EPSILON, ilogb(size)), 1e9);
}

#define KERNEL(name, result, exact)                                                                \
    __kernel void try_##name(int *worst) {                                                         \
        int error = 0;                                                                             \
        for (uint32_t low = 0; low < 256; low++) {                                                 \
            uint32_t bits = (uint32_t)ls_global_id(0) << 8 | low;                                  \
            float x;                                                                               \
            memcpy(&x, &bits, sizeof x);                                                           \
            int own = error_of(result, exact);                                                     \
            error = own > error ? own : error;                                                     \
        }                                                                                          \
        ls_atomic_max(worst, error);                                                               \
    }
FUNCTIONS(KERNEL)

int main(void) {
    open_device();
    int failures = 0;
#define TRY(name, ...)                                                                             \
    {                                                                                              \
        int worst[1] = {0};                                                                        \
        RUN(worst, ls_grid1(1 << 24, 256), try_##name(data));                                      \
        fprintf(stderr, #name " %.2f\n", worst[0] / 1000.0);                                       \
        failures += worst[0] > 3500;                                                               \
    }
    FUNCTIONS(TRY)
    EXPECT(!failures);
    return finish();
}

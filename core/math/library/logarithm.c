/* Logarithms, and the inverse hyperbolic functions. */
#include "logarithm.h"

/* ln(1 + f) + small, as 2 atanh(s) for s = f / (2 + f). Since 2s = f - sf, the rounding of s only
 * touches a lesser term. */
INLINE real log1p_near_zero(real f, real small) {
    real s = tame_quotient(f, 2 + f), square = s * s;
    return f + mad(s, mad(2 * square, POLYNOMIAL(square, atanh_terms), -f), small);
}

#if IS_FLOAT

/* At this precision a longer polynomial is cheaper than the division. */
real log(real x) {
    struct octaves split = split_any(x);
    real f = split.f;
    return mad(split.steps, LN2.hi * STEP, mad(POLYNOMIAL(f, log_terms), f * f, f));
}

real log2(real x) {
    struct octaves split = split_any(x);
    return mad(POLYNOMIAL(split.f, log2_terms), split.f, split.steps * STEP);
}

real log10(real x) {
    struct octaves split = split_any(x);
    return mad(split.steps, STEP / LOG2_10, POLYNOMIAL(split.f, log10_terms) * split.f);
}

#else

real log(real x) {
    struct octaves split = split_any(x);
    return mad(split.steps, LN2.hi, log1p_near_zero(split.f, -0.0));
}

real log2(real x) {
    struct octaves split = split_any(x);
    return mad(log1p_near_zero(split.f, -0.0), LOG2_E.hi, split.steps);
}

real log10(real x) {
    struct octaves split = split_any(x);
    return mad(split.steps, SHORT_LOG10_2.hi + SHORT_LOG10_2.lo,
               log1p_near_zero(split.f, -0.0) * LOG10_E.hi);
}

#endif

/* ln((1 + x) 2^doublings) */
INLINE real doubled_log1p(real x, real doublings) {
    real sum = 1 + x;
    struct octaves split = split_any(sum);
    real lost = is_positive_normal(sum) ? (x - (sum - 1)) / sum : 0;
    return mad(mad(split.steps, STEP, doublings), LN2.hi, log1p_near_zero(split.f, lost));
}

real log1p(real x) { return x == 0 ? x : doubled_log1p(x, 0); }

/* asinh(x) or acosh(x), which is ln(1 + excess). For a large x both are ln(2x), and the square
 * in `excess` may have overflowed. */
INLINE real area(real x, real excess) {
    bool is_large = x > 4 * ALL_WHOLE;
    return doubled_log1p(is_large ? x : excess, is_large ? 1 : 0);
}

real asinh(real x) {
    real a = fabs(x);
    return copysign(area(a, mad(a, a / (1 + sqrt(mad(a, a, 1))), a)), x);
}

real acosh(real x) {
    real t = x < 1 ? NAN : x - 1;
    return area(x, t + sqrt(mad(t, t, 2 * t)));
}

real atanh(real x) {
    real a = fabs(x) > 1 ? NAN : fabs(x);
    return copysign(0.5f * doubled_log1p(2 * mad(a, a / (1 - a), a), 0), x);
}

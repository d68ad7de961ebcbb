/* The gamma function and its logarithm. Both lose digits to cancellation, so floats are worked in
 * double, and doubles in pairs. */
#include "logarithm.h"

#if IS_FLOAT

double double_tgamma(double x) DOUBLE_SYMBOL(tgamma);
double double_lgamma(double x) DOUBLE_SYMBOL(lgamma);

real tgamma(real x) { return (real)double_tgamma(x); }
real lgamma(real x) { return (real)double_lgamma(x); }

#else

/* Below it, gamma(x) is 1 / x. */
#define TINY 0x1p-60

/* gamma(x) 2^-shift for x > 1/2, and gamma(x) 2^shift below, where `shrink` is 2^-shift. The
 * recurrence leads to gamma(1 + t) for |t| <= 1/2, in as many steps as x is large. */
INLINE struct pair gamma_by_recurrence(real x, real shrink) {
    real n = rint(x), t = x - n;
    struct pair inverse = inverse_gamma_terms[COUNT_OF(inverse_gamma_terms) - 1];
#pragma clang loop unroll(disable)
    for (int i = COUNT_OF(inverse_gamma_terms) - 2; i >= 0; i--)
        inverse = pair_sum(pair_times(inverse, t), inverse_gamma_terms[i]);

    bool is_above = n > 0;
    struct pair product = {shrink, 0}, one = {1, 0};
    real step = is_above ? -1 : 1, factor = is_above ? x - 1 : x;
    for (int left = (int)fabs(n - 1); left > 0; left--) {
        product = pair_times(product, factor);
        factor += step;
    }
    return pair_quotient(is_above ? product : one, pair_product(inverse, is_above ? one : product));
}

INLINE bool is_pole(real x) { return (x <= 0) & (rint(x) == x); }

real tgamma(real x) {
    /* Outside these bounds the result is zero or infinite, and only its sign is in question. */
    real bounded = x > -190 ? at_most(x, 172) : -190.5;
    real shrink = fabs(bounded) > 100 ? 0x1p-400 : 1;
    real result = gamma_by_recurrence(bounded, shrink).hi * (x > 0 ? 1 / shrink : shrink);
    if (x <= -190) result = floor(0.5 * x) == 0.5 * floor(x) ? 0.0 : -0.0;
    result = is_pole(x) ? NAN : result;
    return fabs(x) >= TINY ? result : 1 / x;
}

/* For a positive, finite x. */
INLINE struct pair precise_log(struct pair x) {
    struct pair logarithm = pair_product(precise_log2(split_any(x.hi)), LN2);
    return pair_sum(logarithm, (struct pair){x.lo / x.hi, 0});
}

/* For x >= 8. */
INLINE real lgamma_by_stirling(real x) {
    struct pair slope = pair_sum(precise_log((struct pair){x, 0}), (struct pair){-1, 0});
    real inverse = 1 / x;
    real rest = mad(inverse, POLYNOMIAL(inverse * inverse, stirling_terms), HALF_LOG_TWO_PI - 0.5);
    return mad(x, slope.hi, mad(x, slope.lo, mad(slope.hi, -0.5, rest)));
}

OUT_OF_LINE real lgamma_near_zero(real x, real estimate) SYMBOL(lgamma_near_zero);
OUT_OF_LINE real lgamma_by_reflection(real a) SYMBOL(lgamma_by_reflection);

/* Where the result is so small that even a pair has too few digits of gamma(x) - 1. */
real lgamma_near_zero(real x, real estimate) {
    for (int i = 0; i < COUNT_OF(lgamma_zeros); i++) {
        const struct lgamma_zero *zero = &lgamma_zeros[i];
        real distance = (x - zero->hi) - zero->lo;
        if (fabs(distance * zero->slope) < 0x1p-29)
            return mad(distance, zero->slope, distance * distance * zero->curve);
    }
    return estimate;
}

/* ln |gamma(-a)| for a large a that is not whole. */
real lgamma_by_reflection(real a) {
    real pi = 2 * HALF_PI.hi;
    return -log(a * fabs(sin(pi * (a - rint(a)))) / pi) - lgamma_by_stirling(a);
}

real lgamma(real x) {
    if (RARELY(is_pole(x) | !(x < INFINITY))) return is_nan(x) ? x : INFINITY;
    if (RARELY(x < -40)) return lgamma_by_reflection(-x);
    if (x >= 8) return lgamma_by_stirling(x);
    bool is_tiny = fabs(x) < TINY;
    struct pair gamma = is_tiny ? (struct pair){x, 0} : gamma_by_recurrence(x, 1);
    gamma = (struct pair){fabs(gamma.hi), flip_sign(gamma.lo, bits_of(gamma.hi))};
    real result = precise_log(gamma).hi;
    if (RARELY(fabs(result) < 0x1p-30)) result = lgamma_near_zero(x, result);
    return is_tiny ? -result : result;
}

#endif

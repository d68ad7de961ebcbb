/* The gamma function and its logarithm. Both lose digits to cancellation, so floats are worked in
 * doubles, and doubles `in_pairs`. */
#include "logarithm.h"

#if !IS_FLOAT

/* Below it, gamma(x) is 1 / x. */
#define TINY 0x1p-60

INLINE struct pair single(real x) { return (struct pair){x, 0}; }

/* 1 / gamma(1 + t) for |t| <= 1/2. */
INLINE struct pair inverse_gamma(real t, bool in_pairs) {
    const struct pair *terms = inverse_gamma_terms;
    struct pair sum = terms[COUNT_OF(inverse_gamma_terms) - 1];
    for (int i = COUNT_OF(inverse_gamma_terms) - 2; i >= 0; i--)
        sum =
            in_pairs ? pair_sum(pair_times(sum, t), terms[i]) : single(mad(sum.hi, t, terms[i].hi));
    return sum;
}

/* gamma(x) * shrink for x > 1/2, and gamma(x) / shrink below. It takes about |x| steps. */
INLINE struct pair gamma_by_recurrence(real x, real shrink, bool in_pairs) {
    real n = rint(x);
    bool is_above = n > 0;
    struct pair inverse = inverse_gamma(x - n, in_pairs), product = single(shrink);
    real step = is_above ? -1 : 1, factor = is_above ? x - 1 : x;
    for (int left = (int)fabs(n - 1); left > 0; left--) {
        product = in_pairs ? pair_times(product, factor) : single(product.hi * factor);
        factor += step;
    }
    struct pair above = is_above ? product : single(1), below = is_above ? single(1) : product;
    return in_pairs ? pair_quotient(above, pair_product(inverse, below))
                    : single(above.hi / (inverse.hi * below.hi));
}

INLINE bool is_pole(real x) { return (x <= 0) & (rint(x) == x); }

INLINE real gamma(real x, bool in_pairs) {
    /* Further out, the result is zero or infinite. */
    bool is_in_range = fabs(x) < (in_pairs ? 190 : 50);
    real shrink = in_pairs && fabs(x) > 100 ? 0x1p-400 : 1;
    real result = gamma_by_recurrence(is_in_range ? x : 1, shrink, in_pairs).hi;
    result *= x > 0 ? 1 / shrink : shrink;
    if (RARELY(!is_in_range))
        result = x > 0 ? INFINITY : floor(0.5 * x) == 0.5 * floor(x) ? 0.0 : -0.0;
    result = is_pole(x) ? NAN : result;
    return fabs(x) >= TINY ? result : 1 / x;
}

/* For a positive, finite x. */
INLINE struct pair log_of_pair(struct pair x, bool in_pairs) {
    if (!in_pairs) return single(log(x.hi));
    return pair_sum(pair_product(precise_log2(split_any(x.hi)), LN2), single(x.lo / x.hi));
}

/* For x >= 8. */
INLINE real lgamma_by_stirling(real x, bool in_pairs) {
    struct pair logarithm = log_of_pair(single(x), in_pairs);
    real slope = logarithm.hi - 1, inverse = 1 / x;
    real rest = mad(inverse, POLYNOMIAL(inverse * inverse, stirling_terms), HALF_LOG_TWO_PI - 0.5);
    return mad(x, slope, mad(x, logarithm.lo, mad(slope, -0.5, rest)));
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
    return -log(a * fabs(sin(pi * (a - rint(a)))) / pi) - lgamma_by_stirling(a, true);
}

INLINE real log_gamma(real x, bool in_pairs) {
    if (RARELY(is_pole(x) | !(x < INFINITY))) return is_nan(x) ? x : INFINITY;
    if (RARELY(x < -40)) return lgamma_by_reflection(-x);
    if (x >= 8) return lgamma_by_stirling(x, in_pairs);
    bool is_tiny = fabs(x) < TINY;
    struct pair value = is_tiny ? single(x) : gamma_by_recurrence(x, 1, in_pairs);
    value = (struct pair){fabs(value.hi), flip_sign(value.lo, bits_of(value.hi))};
    real result = log_of_pair(value, in_pairs).hi;
    if (in_pairs && RARELY(fabs(result) < 0x1p-30)) result = lgamma_near_zero(x, result);
    return is_tiny ? -result : result;
}

__attribute__((always_inline)) float tgammaf(float x) SYMBOL(tgammaf);
__attribute__((always_inline)) float lgammaf(float x) SYMBOL(lgammaf);

real tgamma(real x) { return gamma(x, true); }
real lgamma(real x) { return log_gamma(x, true); }
float tgammaf(float x) { return (float)gamma(x, false); }
float lgammaf(float x) { return (float)log_gamma(x, false); }

#endif

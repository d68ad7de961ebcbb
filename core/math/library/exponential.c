/* Exponentials, and the hyperbolic functions. */
#include "exponential.h"

/* `step` is the logarithm of 2 in the base, and `terms` give (base^r - 1) / r. */
INLINE real exponential(real x, real log2_base, struct pair step, const real *terms, int count) {
    real hopeless = HOPELESS_EXPONENT * step.hi;
    if (has_ldexp) x = at_least(at_most(x, hopeless), -hopeless);
    struct whole n = nearest_whole(x, log2_base);
    /* The instruction wants this conversion anyway. */
    if (has_ldexp) n.value = (real)(int)n.integer;
    real r = step.hi == 1 ? x - n.value : subtract_steps(x, n.value, step);
    real near_one = mad(horner(r, terms, count), r, 1);
    if (has_ldexp) return __builtin_elementwise_ldexp(near_one, (int)n.integer);

    real result = scale_safely(near_one, n.integer);
    if (RARELY(!(fabs(x) < SAFE_EXPONENT * step.hi)))
        result = scale_or_saturate(near_one, n.integer, n.value);
    return result;
}

/* Where 2^n alone would be out of range, the estimate takes the rest of the exponent. */
INLINE real estimated_exponential(real x, struct pair log2_base) {
    real bounded = __builtin_elementwise_max(x, (1 - BIAS) / log2_base.hi);
    struct whole n =
        nearest_whole(__builtin_elementwise_min(bounded, BIAS / log2_base.hi), log2_base.hi);
    real r = mad(x, log2_base.hi, -n.value);
    return estimate_exp2((float)(log2_base.lo ? mad(x, log2_base.lo, r) : r)) * two_to(n.integer);
}

real exp(real x) {
    if (USES_ESTIMATES) return estimated_exponential(x, LOG2_E);
    return exponential(x, LOG2_E.hi, SHORT_LN2, exp_terms, COUNT_OF(exp_terms));
}

real exp2(real x) {
    if (USES_ESTIMATES) return estimated_exponential(x, (struct pair){1, 0});
    return exponential(x, 1, (struct pair){1, 0}, exp2_terms, COUNT_OF(exp2_terms));
}

real exp10(real x) {
    return exponential(x, LOG2_10, SHORT_LOG10_2, exp10_terms, COUNT_OF(exp10_terms));
}

/* (e^x - 1) 2^shift, where 2^shift e^x is in range. */
INLINE real shifted_expm1(real x, int shift) {
    struct whole n = nearest_whole(x, LOG2_E.hi);
    real power = two_to(n.integer + shift);
    return mad(expm1_near_zero(subtract_steps(x, n.value, SHORT_LN2)), power,
               power - two_to(shift));
}

/* Below its reciprocal, e^x is lost beside 1. */
#define LOG_OF_PRECISION ((FRACTION_BITS + 3) * LN2.hi)

real expm1(real x) {
    /* Halving keeps the power of two finite until the result itself overflows. */
    real bounded = at_least(at_most(x, (BIAS + 1.25f) * LN2.hi), -LOG_OF_PRECISION);
    real result = 2 * shifted_expm1(bounded, -1);
    return fabs(x) < two_to(-FRACTION_BITS - 2) ? x : result;
}

real tanh(real x) {
    real grown = shifted_expm1(at_most(2 * fabs(x), LOG_OF_PRECISION + 1), 0);
    return copysign(tame_quotient(grown, grown + 2), x);
}

/* (e^x + sign e^-x) / 2 for x >= 0, by the addition theorems on x = n ln(2) + r. */
INLINE real hyperbolic(real x, real sign) {
    struct whole n = nearest_whole(x, LOG2_E.hi);
    real r = subtract_steps(x, n.value, SHORT_LN2);
    real sinh_r = ODD_POLYNOMIAL(r, sinh_terms);
    real cosh_r_less_one = r * r * POLYNOMIAL(r * r, cosh_terms);
    real up = two_to(n.integer - 1), down = sign * two_to(-n.integer - 1);
    real result = mad(up - down, sinh_r, (up + down) * cosh_r_less_one) + (up + down);
    if (RARELY(n.value >= SAFE_EXPONENT))
        result = scale_or_saturate(1 + (sinh_r + cosh_r_less_one), n.integer - 1, n.value);
    return result;
}

real sinh(real x) { return copysign(hyperbolic(fabs(x), -1), x); }
real cosh(real x) { return hyperbolic(fabs(x), 1); }

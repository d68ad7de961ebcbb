/* The steps of an exponential: b^x = 2^n b^r, where n is whole and b^r is near 1. */
#ifndef LOCKSTEP_MATH_EXPONENTIAL_H
#define LOCKSTEP_MATH_EXPONENTIAL_H

#include "coefficients.h"

/* Up to the first exponent, either way, a number near 1 stays normal. Past the second it is zero
 * or infinite. */
enum { SAFE_EXPONENT = BIAS - 2, HOPELESS_EXPONENT = BIAS + FRACTION_BITS + 4 };

/* x - n * step, for a step with a short high part. */
INLINE real subtract_steps(real x, real n, struct pair step) {
    return mad(n, -step.lo, mad(n, -step.hi, x));
}

/* For |r| up to 1/2. */
INLINE real exp2_near_zero(real r) { return mad(POLYNOMIAL(r, exp2_terms), r, 1); }
/* For |r| up to ln(2) / 2. */
INLINE real expm1_near_zero(real r) { return mad(POLYNOMIAL(r, expm1_terms), r * r, r); }

/* x 2^n, where both that and x are normal. */
INLINE real scale_safely(real x, signed_word n) {
    return from_bits(bits_of(x) + ((word)n << FRACTION_BITS));
}

/* x 2^n with one rounding, for x near 1 and |n| up to HOPELESS_EXPONENT. */
INLINE real scale(real x, signed_word n) { return x * two_to(n >> 1) * two_to(n - (n >> 1)); }

/* x 2^n. Where `size`, an estimate of n, is far out of range, x and n may be anything. */
INLINE real scale_or_saturate(real x, signed_word n, real size) {
    real result = scale(x, n);
    result = size > HOPELESS_EXPONENT ? INFINITY : result;
    return size < -HOPELESS_EXPONENT ? 0 : result;
}

#endif

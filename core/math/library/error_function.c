/* The error function and its complement. */
#include "exponential.h"

real erf(real x) {
    real a = at_most(fabs(x), IS_FLOAT ? 4 : 6);
    if (!(a >= 1)) return mad(POLYNOMIAL(x * x, erf_terms), x, x);
    real exponent = POLYNOMIAL(a - 1, erf_tail_terms);
    struct whole n = nearest_whole(exponent, 1);
    return copysign(1 - scale_safely(exp2_near_zero(exponent - n.value), n.integer), x);
}

/* erfc(a) = e^(-a^2) (1 + P) / (1 + 2a), where P is small, and smooth in a / (a + 3). */
real erfc(real x) {
    real a = at_most(fabs(x), IS_FLOAT ? 10.5f : 28);
    real excess = POLYNOMIAL(tame_quotient(a, a + 3) - 0.5f, erfc_terms);
    struct pair square = exact_product(a, a), divisor = exact_sum(1, 2 * a);
    struct whole n = nearest_whole(square.hi, -LOG2_E.hi);
    /* The reciprocal's relative error is made up for in the exponent. */
    real inverse = tame_quotient(1, divisor.hi);
    real lost = mad(-inverse, divisor.lo, residual(-inverse, divisor.hi, 1));
    real growth = expm1_near_zero(mad(n.value, -SHORT_LN2.hi, -square.hi) +
                                  mad(n.value, -SHORT_LN2.lo, lost - square.lo));
    real tail = scale(mad(mad(growth, excess, excess) + growth, inverse, inverse), n.integer);
    return x < 0 ? 2 - tail : tail;
}

/* Remainders, differences and the fused multiply-add. All are exact, or rounded once. */
#include "pair.h"

real fdim(real x, real y) { return x <= y ? 0 : x - y; }

/* Without the instruction, this calls the C library. */
OUT_OF_LINE real extreme_fma(real a, real b, real c) SYMBOL(extreme_fma);

real extreme_fma(real a, real b, real c) { return __builtin_elementwise_fma(a, b, c); }

/* Boldo and Melquiond's emulation: a sum that is rounded to odd can safely be rounded again. */
real fma(real a, real b, real c) {
    if (has_fma) return __builtin_elementwise_fma(a, b, c);
    struct pair product = exact_product(a, b), sum = exact_sum(c, product.hi);
    struct pair rest = exact_sum(sum.lo, product.lo);
    word toward_zero = bits_of(rest.hi) - has_sign(flip_sign(rest.hi, bits_of(rest.lo)));
    real odd = rest.lo == 0 ? rest.hi : from_bits(toward_zero | 1);
    real result = odd == 0 ? sum.hi : sum.hi + odd;
    bool may_underflow =
        (fabs(product.hi) < 8 * SMALLEST_NORMAL * ALL_WHOLE * ALL_WHOLE) & (a != 0) & (b != 0);
    if (RARELY(may_underflow | !(fabs(sum.hi + rest.hi) < INFINITY))) result = extreme_fma(a, b, c);
    return result;
}

/* a mod b, for any a and b without a sign. */
OUT_OF_LINE real long_division(real a, real b) SYMBOL(long_division);

#if IS_FLOAT

DOUBLE_FORM(long_division, (double, double));

real long_division(real a, real b) { return (real)double_long_division(a, b); }

#else

/* x is its digits times 2^(its place - BIAS - FRACTION_BITS). */
INLINE int place_of(real x) {
    return (int)(bits_of(at_least(x, SMALLEST_NORMAL)) >> FRACTION_BITS);
}
INLINE word digits_of(real x) { return bits_of(x) - ((word)(place_of(x) - 1) << FRACTION_BITS); }

real long_division(real a, real b) {
    if (!(a < INFINITY && b > 0)) return NAN;
    if (a < b) return a;
    int spare_bits = 63 - FRACTION_BITS;
    word divisor = digits_of(b), rest = digits_of(a) % divisor;
    for (int left = place_of(a) - place_of(b); left > 0; left -= spare_bits)
        rest = (rest << __builtin_elementwise_min(left, spare_bits)) % divisor;
    return (real)rest / ALL_WHOLE * two_to(place_of(b) - BIAS);
}

#endif

real fmod(real x, real y) {
    real a = fabs(x), b = fabs(y), quotient = trunc(a / b);
    /* The division may have rounded up to the next whole number. */
    real rest = residual(b, -quotient, a);
    rest = rest < 0 ? rest + b : rest;
    if (RARELY(!((quotient < ALL_WHOLE) & (a + b < two_to(BIAS))))) rest = long_division(a, b);
    return copysign(rest, x);
}

/* Gives the last three bits of the quotient. */
real remquo(real x, real y, int *quotient) {
    real b = fabs(y), a = fmod(fabs(x), 8 * b), rest = fmod(a, b);
    int count = (int)nearest_whole((a - rest) / b, 1).integer & 7;
    bool rounds_up = (rest > b - rest) | ((rest == b - rest) & count);
    count += rounds_up;
    *quotient = has_sign(x) == has_sign(y) ? count : -count;
    return flip_sign(rounds_up ? rest - b : rest, bits_of(x));
}

real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}

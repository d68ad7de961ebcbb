/* Powers and roots. */
#include "exponential.h"
#include "logarithm.h"

/* C's rules for the sign of x^y, and for the powers that are 1 whatever the other operand is. */
INLINE real apply_power_rules(real magnitude, real x, real y) {
    bool is_whole = trunc(y) == y, is_even = trunc(0.5f * y) == 0.5f * y;
    real result = flip_sign(magnitude, is_whole && !is_even ? bits_of(x) : 0);
    result = x < 0 && x > -INFINITY && !is_whole ? NAN : result;
    return y == 0 || x == 1 || (x == -1 && fabs(y) == INFINITY) ? 1 : result;
}

/* 2^(y * logarithm), which is near_one 2^n. */
struct power {
    real near_one;
    struct whole n;
};

INLINE struct power raise_two(struct pair logarithm, real y) {
    struct whole n = nearest_whole(y, logarithm.hi);
    real r = mad(y, logarithm.lo, residual(y, logarithm.hi, -n.value));
    return (struct power){exp2_near_zero(r), n};
}

OUT_OF_LINE real power_of_subnormal(real x, real y) SYMBOL(power_of_subnormal);

real power_of_subnormal(real x, real y) {
    struct power power = raise_two(precise_log2(split_subnormal(fabs(x))), y);
    return apply_power_rules(scale_or_saturate(power.near_one, power.n.integer, power.n.value), x,
                             y);
}

/* No branch comes before the logarithm, so that it can leave a loop in which only y changes. */
real pow(real x, real y) {
    real a = fabs(x), safe_exponent = is_positive_normal(x) ? SAFE_EXPONENT : 0;
    struct power power = raise_two(precise_log2(split_normal(a)), y);
    real result = scale_safely(power.near_one, power.n.integer);
    if (RARELY(!(fabs(power.n.value) < safe_exponent))) {
        real size = a < INFINITY ? power.n.value : y * a;
        size = a == 0 ? y * -INFINITY : size;
        result = is_nan(size) ? size : scale_or_saturate(power.near_one, power.n.integer, size);
        result = apply_power_rules(result, x, y);
        if (RARELY((a > 0) & (a < SMALLEST_NORMAL))) result = power_of_subnormal(x, y);
    }
    return result;
}

/* Within 4% of x^(-1/3), for a positive normal x: its bits are nearly its logarithm. */
INLINE real guess_inverse_cbrt(real x) {
    int shift = IS_FLOAT ? 0 : 32;
    float one = (float)(bits_of(1) >> shift), bits = (float)(int32_t)(bits_of(x) >> shift);
    float centring = 0.066f * (float)((word)1 << (FRACTION_BITS - shift));
    return from_bits((word)(int32_t)(bits * (-1.0f / 3) + (one * (4.0f / 3) - centring)) << shift);
}

real cbrt(real x) {
    real a = fabs(x);
    bool is_subnormal = a < SMALLEST_NORMAL;
    a = is_subnormal ? a * 0x1p54f : a;
    /* Each step takes three terms of the series of (1 - error)^(-1/3), and triples the digits. */
    real inverse = guess_inverse_cbrt(a);
    for (int step = 0; step < (IS_FLOAT ? 1 : 2); step++) {
        real error = mad(-a * inverse, inverse * inverse, 1);
        inverse = mad(inverse * error, mad(error, (real)2 / 9, (real)1 / 3), inverse);
    }
    real root = a * inverse * inverse, error = mad(-root, inverse, 1);
    root = mad(root * error, mad(error, (real)5 / 9, (real)2 / 3), root);
    root = is_subnormal ? root * 0x1p-18f : root;
    return a < INFINITY ? copysign(root, x) : x;
}

real hypot(real x, real y) {
    real square = mad(x, x, y * y), result = sqrt(square);
    if (RARELY(!((square >= SMALLEST_NORMAL * ALL_WHOLE) & (square < INFINITY)))) {
        real up = two_to(BIAS * 3 / 4), factor = square < 1 ? up : 1 / up;
        real a = x * factor, b = y * factor;
        result = sqrt(mad(a, a, b * b)) * (square < 1 ? 1 / up : up);
        result = fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : result;
    }
    return result;
}

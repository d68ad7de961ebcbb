/* The steps of a logarithm: x = 2^n (1 + f), where 1 + f is between sqrt(1/2) and sqrt(2). */
#ifndef LOCKSTEP_MATH_LOGARITHM_H
#define LOCKSTEP_MATH_LOGARITHM_H

#include "coefficients.h"

/* `steps` is n / STEP. A float's n is converted where it lies in the word, which saves a shift. */
#define STEP (IS_FLOAT ? 1 / ALL_WHOLE : 1)
struct octaves {
    real steps, f;
};

/* For a positive normal x. Any other still gives an f in the range. */
INLINE struct octaves split_normal(real x) {
    word top = (bits_of(x) - bits_of(SQRT_HALF)) & ~FRACTION_MASK;
    real f = from_bits(bits_of(x) - top) - 1;
    if (IS_FLOAT) return (struct octaves){(real)(signed_word)top, f};
    /* Few targets convert vectors of 64-bit integers. */
    word biased = (top + bits_of(1)) >> FRACTION_BITS;
    return (struct octaves){from_bits(biased | bits_of(ALL_WHOLE)) - (ALL_WHOLE + BIAS), f};
}

INLINE struct octaves split_subnormal(real x) {
    struct octaves split = split_normal(x * ALL_WHOLE);
    return (struct octaves){split.steps - FRACTION_BITS / STEP, split.f};
}

/* Where the logarithm is infinite or NaN, `steps` is that. */
INLINE struct octaves split_any(real x) {
    struct octaves split = split_normal(x);
    /* A sign bit, too, puts n out of this range. */
    if (RARELY(fabs(split.steps) >= (BIAS - 1) / STEP)) {
        struct octaves small = split_subnormal(x);
        split = x < 1 ? small : split;
        split.steps = x < INFINITY ? split.steps : x;
        split.steps = x == 0 ? -INFINITY : split.steps;
        split.steps = x < 0 ? NAN : split.steps;
    }
    return split;
}

/* log2(x), with enough extra digits that 2 to any finite multiple of it is still accurate. With
 * s = f / (2 + f), it is n + c (s + s^3 / 3 + s^5 / 5 + ...), where c = 2 / ln(2). */
INLINE struct pair precise_log2(struct octaves x) {
    struct pair c = {2 * LOG2_E.hi, 2 * LOG2_E.lo};
    real inverse = tame_quotient(1, 2 + x.f), s = x.f * inverse;
    real s_lo = residual(-s, x.f, mad(s, -2, x.f)) * inverse;
    struct pair square = exact_product(s, s), cube = pair_times(square, s);
    real tail = POLYNOMIAL(square.hi, pow_terms), slope = mad(square.hi, c.hi, c.hi);

    struct pair sum = add_small_product(s, c.hi, x.steps * STEP);
    real lo = mad(s, c.lo, sum.lo), tail_factor = cube.hi;
    if (!IS_FLOAT) {
        /* The wider range of exponents magnifies even the rounding of the second term. */
        struct pair third = pair_quotient(c, (struct pair){3, 0});
        sum = add_small_product(cube.hi, third.hi, sum.hi);
        lo += mad(cube.hi, third.lo, mad(cube.lo, third.hi, sum.lo));
        slope = mad(square.hi, slope, c.hi);
        tail_factor *= square.hi;
    }
    sum = add_small_product(tail_factor, tail, sum.hi);
    return (struct pair){sum.hi, mad(s_lo, slope, lo) + sum.lo};
}

#endif

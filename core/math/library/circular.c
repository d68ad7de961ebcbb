/* Sine, cosine and tangent: x = n pi / 2 + r, where |r| is at most about pi / 4. */
#include "coefficients.h"

struct angle {
    word quarters;
    struct pair r;
};

/* Up to these, the full and the short parts of pi / 2 are enough. */
#define FULL_LIMIT (IS_FLOAT ? 0x1p18f : 0x1p40f)
#define SHORT_LIMIT (IS_FLOAT ? 0x1p13f : 0x1p20f)

/* Cody and Waite's reduction. The low half of r is right only if the products are exact. */
INLINE struct angle reduce(real x, const real *parts, int count) {
    struct whole n = nearest_whole(x, 1 / HALF_PI.hi);
    struct pair r = {mad(n.value, -parts[0], x), -0.0f};
#pragma clang loop unroll(full)
    for (int i = 1; i < count; i++) {
        real next = mad(n.value, -parts[i], r.hi);
        r = (struct pair){next, r.lo + mad(n.value, -parts[i], r.hi - next)};
    }
    return (struct angle){(word)n.integer, r};
}

INLINE struct angle reduce_by_short_parts(real x) {
    return reduce(x, short_half_pi_parts, COUNT_OF(short_half_pi_parts));
}

INLINE struct angle reduce_quickly(real x) {
    return has_fma ? reduce(x, half_pi_parts, COUNT_OF(half_pi_parts)) : reduce_by_short_parts(x);
}

INLINE bool is_huge(real x) { return fabs(x) > (has_fma ? FULL_LIMIT : SHORT_LIMIT); }

/* The sine, or with `is_cosine` the cosine. For one angle, they differ in the last steps only. */
INLINE real sine(struct angle angle, bool is_cosine) {
    real r = angle.r.hi, square = r * r;
    real sin_r = r * mad(POLYNOMIAL(square, sin_terms), square, 1);
    real cos_r = mad(POLYNOMIAL(square, cos_terms), square, 1);
    real if_even = is_cosine ? cos_r : sin_r, if_odd = is_cosine ? -sin_r : cos_r;
    return flip_sign(angle.quarters & 1 ? if_odd : if_even, angle.quarters * (SIGN_BIT / 2));
}

INLINE real tangent(struct angle angle) {
    real r = angle.r.hi, square = r * r;
    real tan_r =
        r + mad(r * square, POLYNOMIAL(square, tan_terms), mad(angle.r.lo, square, angle.r.lo));
    return angle.quarters & 1 ? -1 / tan_r : tan_r;
}

OUT_OF_LINE real huge_sin(real x) SYMBOL(huge_sin);
OUT_OF_LINE real huge_cos(real x) SYMBOL(huge_cos);
OUT_OF_LINE real huge_tan(real x) SYMBOL(huge_tan);

#if IS_FLOAT

DOUBLE_FORM(huge_sin, (double));
DOUBLE_FORM(huge_cos, (double));
DOUBLE_FORM(huge_tan, (double));

real huge_sin(real x) { return (real)double_huge_sin(x); }
real huge_cos(real x) { return (real)double_huge_cos(x); }
real huge_tan(real x) { return (real)double_huge_tan(x); }

#else

/* The 64 bits of 2 / pi from the given one on, where bit 64 is the first after the point. */
INLINE unsigned __int128 two_over_pi_bits(unsigned first) {
    const uint64_t *words = two_over_pi_words + first / 64;
    return words[0] << first % 64 | words[1] >> 1 >> (63 - first % 64);
}

/* Payne and Hanek's reduction, for x >= 1: only some bits of 2 / pi matter, since those before
 * them add whole turns. Infinity gives NaN. */
INLINE struct angle reduce_huge(real x) {
    uint64_t digits = (bits_of(x) & FRACTION_MASK) + FRACTION_MASK + 1;
    unsigned first = (unsigned)(bits_of(at_most(x, __DBL_MAX__)) >> FRACTION_BITS) - BIAS + 10;
    unsigned __int128 turns = (digits * two_over_pi_bits(first) << 64) +
                              digits * two_over_pi_bits(first + 64) +
                              (digits * two_over_pi_bits(first + 128) >> 64);
    __int128 rest = (__int128)(turns << 2);
    int64_t mask = ((int64_t)1 << 43) - 1;
    real top = (real)(int64_t)(rest >> 86) * 0x1p-42;
    real middle = (real)((int64_t)(rest >> 43) & mask) * 0x1p-85;
    real bottom = (real)((int64_t)rest & mask) * 0x1p-128;
    struct pair r = pair_sum(exact_sum(top, middle), (struct pair){bottom, 0 * x});
    return (struct angle){(word)(turns >> 126) + (rest < 0), pair_product(r, HALF_PI)};
}

real huge_sin(real x) { return flip_sign(sine(reduce_huge(fabs(x)), false), bits_of(x)); }
real huge_cos(real x) { return sine(reduce_huge(fabs(x)), true); }
real huge_tan(real x) { return tangent(reduce_huge(x)); }

#endif

real sin(real x) {
    real result = sine(reduce_quickly(x), false);
    if (RARELY(is_huge(x))) result = huge_sin(x);
    return result;
}

real cos(real x) {
    real result = sine(reduce_quickly(x), true);
    if (RARELY(is_huge(x))) result = huge_cos(x);
    return result;
}

void sincos(real x, real *sin_x, real *cos_x) {
    *sin_x = sin(x);
    *cos_x = cos(x);
}

real tan(real x) {
    real a = fabs(x), result = tangent(reduce_by_short_parts(a));
    if (RARELY(a > SHORT_LIMIT)) result = huge_tan(a);
    return flip_sign(result, bits_of(x));
}

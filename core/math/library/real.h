/* What every part of the math library is written in. Each part is compiled twice, with IS_FLOAT as
 * 1 and as 0, to bitcode for no particular target.
 *
 * The code is scalar, and is vectorised after it is inlined. So a select is cheap, a RARELY branch
 * costs one test while no lane takes it, and a table with a varying index is avoided. */
#ifndef LOCKSTEP_MATH_REAL_H
#define LOCKSTEP_MATH_REAL_H

#include <stdbool.h>
#include <stdint.h>

#if IS_FLOAT
typedef float real;
typedef uint32_t word;
typedef int32_t signed_word;
#define SYMBOL(name) __asm__("lockstep_math_" #name "f")
enum { FRACTION_BITS = 23, BIAS = 127 };
#else
typedef double real;
typedef uint64_t word;
typedef int64_t signed_word;
#define SYMBOL(name) __asm__("lockstep_math_" #name)
enum { FRACTION_BITS = 52, BIAS = 1023 };
#endif

#define FUNCTION(result, name, parameters)                                                         \
    __attribute__((always_inline)) result name parameters SYMBOL(name);
#include "../functions.def"
#undef FUNCTION

/* Facts about the target, which link_math fills in. */
extern const int has_fma __asm__("lockstep_math_has_fma");
extern const int has_rounding __asm__("lockstep_math_has_rounding");
#if __has_builtin(__builtin_elementwise_ldexp)
extern const int has_ldexp __asm__("lockstep_math_has_ldexp");
#else
enum { has_ldexp };
#define __builtin_elementwise_ldexp(x, n) (x)
#endif
extern const int is_x86 __asm__("lockstep_math_is_x86");
extern const int has_estimates __asm__("lockstep_math_has_estimates");

/* A GPU's own instructions, within 2 ULP and 1 ULP. They take a subnormal number for zero. */
#define USES_ESTIMATES (IS_FLOAT && has_estimates)
__attribute__((const)) float estimate_exp2(float x) __asm__("lockstep_math_estimate_exp2");
__attribute__((const)) float estimate_rcp(float x) __asm__("lockstep_math_estimate_rcp");

#define INLINE static inline __attribute__((always_inline))
/* Called once for each lane that needs it. Takes and returns scalars only. */
#define OUT_OF_LINE __attribute__((noinline, cold, const))
/* The double form of a function, under a name that its float form can call. */
#define DOUBLE_FORM(name, parameters)                                                              \
    double double_##name parameters __asm__("lockstep_math_" #name)
#define RARELY(condition) __builtin_expect(condition, 0)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define INFINITY ((real)__builtin_inf())
#define NAN ((real)__builtin_nan(""))
#define SIGN_BIT ((word)1 << (8 * sizeof(word) - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
/* From here up, every real is a whole number. */
#define ALL_WHOLE ((real)((word)1 << FRACTION_BITS))
#define SMALLEST_NORMAL two_to(1 - BIAS)

INLINE word bits_of(real x) { return __builtin_bit_cast(word, x); }
INLINE real from_bits(word bits) { return __builtin_bit_cast(real, bits); }
/* For the exponent of a normal number. */
INLINE real two_to(signed_word exponent) {
    return from_bits((word)(exponent + BIAS) << FRACTION_BITS);
}

INLINE real fabs(real x) { return __builtin_elementwise_abs(x); }
INLINE real sqrt(real x) { return __builtin_elementwise_sqrt(x); }
INLINE real copysign(real x, real sign) { return __builtin_elementwise_copysign(x, sign); }
/* Negates x if the top bit of `sign` is set. */
INLINE real flip_sign(real x, word sign) { return from_bits(bits_of(x) ^ (sign & SIGN_BIT)); }
INLINE bool is_nan(real x) { return __builtin_isnan(x); }
INLINE bool has_sign(real x) { return (signed_word)bits_of(x) < 0; }
INLINE bool is_positive_normal(real x) {
    return bits_of(x) - bits_of(SMALLEST_NORMAL) < bits_of(INFINITY) - bits_of(SMALLEST_NORMAL);
}
/* These keep a NaN in x, and are one instruction on x86. */
INLINE real at_most(real x, real limit) { return limit < x ? limit : x; }
INLINE real at_least(real x, real limit) { return limit > x ? limit : x; }

/* a * b + c, fused where the target can. Nothing else is ever contracted. */
INLINE real mad(real a, real b, real c) {
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
    return a * b + c;
#else
    return llvm_fmuladd(a, b, c);
#endif
}

/* a / b, for a b of moderate size. A GPU's division would call out for the extreme cases. */
INLINE real tame_quotient(real a, real b) {
    if (!USES_ESTIMATES) return a / b;
    real inverse = estimate_rcp((float)b), rough = a * inverse;
    return mad(mad(-b, rough, a), inverse, rough);
}

INLINE real horner(real x, const real *terms, int count) {
    real sum = terms[count - 1];
#pragma clang loop unroll(full)
    for (int i = count - 2; i >= 0; i--) sum = mad(sum, x, terms[i]);
    return sum;
}
#define POLYNOMIAL(x, terms) horner(x, terms, COUNT_OF(terms))
/* x + x^3 P(x^2) */
#define ODD_POLYNOMIAL(x, terms) mad((x) * (x) * (x), POLYNOMIAL((x) * (x), terms), x)

/* A whole number in both forms. */
struct whole {
    real value;
    signed_word integer;
};

/* a * b, rounded by adding a number so large that no fraction is left. The result is meaningless,
 * but harmless, unless |a * b| < ALL_WHOLE / 2. */
INLINE struct whole nearest_whole(real a, real b) {
    real rounder = 1.5f * ALL_WHOLE, sum = mad(a, b, rounder);
    return (struct whole){sum - rounder, (signed_word)(bits_of(sum) - bits_of(rounder))};
}

#endif

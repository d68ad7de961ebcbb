/* Arithmetic in about twice the precision, on unevaluated sums of two reals (Dekker, 1971). */
#ifndef LOCKSTEP_MATH_PAIR_H
#define LOCKSTEP_MATH_PAIR_H

#include "real.h"

struct pair {
    real hi, lo;
};

INLINE struct pair exact_sum(real a, real b) {
    real sum = a + b, b_taken = sum - a;
    return (struct pair){sum, (a - (sum - b_taken)) + (b - b_taken)};
}

INLINE struct pair exact_ordered_sum(real larger, real smaller) {
    real sum = larger + smaller;
    return (struct pair){sum, (larger - sum) + smaller};
}

/* Exact unless it overflows or underflows, or b is in the top binade. */
INLINE struct pair exact_product(real a, real b) {
    real product = a * b;
    if (has_fma) return (struct pair){product, __builtin_elementwise_fma(a, b, -product)};
    /* A double has an odd number of digits, so one factor must be split by rounding. */
    word unit = (word)1 << (FRACTION_BITS / 2 + 1);
    real a_hi = from_bits(bits_of(a) & -unit), a_lo = a - a_hi;
    real b_hi = from_bits((bits_of(b) + unit / 2) & -unit), b_lo = b - b_hi;
    return (struct pair){product, a_hi * b_hi - product + a_lo * b_hi + a_hi * b_lo + a_lo * b_lo};
}

/* a * b + c with one rounding, where c cancels the product's leading digits or is zero. */
INLINE real residual(real a, real b, real c) {
    if (has_fma) return __builtin_elementwise_fma(a, b, c);
    struct pair product = exact_product(a, b);
    return (product.hi + c) + product.lo;
}

/* a * b + c, where c is zero or at least twice the product. */
INLINE struct pair add_small_product(real a, real b, real c) {
    real sum = mad(a, b, c);
    return (struct pair){sum, residual(a, b, c - sum)};
}

INLINE struct pair pair_sum(struct pair a, struct pair b) {
    struct pair sum = exact_sum(a.hi, b.hi);
    return exact_ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

INLINE struct pair pair_times(struct pair a, real b) {
    struct pair product = exact_product(b, a.hi);
    return (struct pair){product.hi, mad(a.lo, b, product.lo)};
}

INLINE struct pair pair_product(struct pair a, struct pair b) {
    struct pair product = pair_times(a, b.hi);
    return exact_ordered_sum(product.hi, mad(a.hi, b.lo, product.lo));
}

INLINE struct pair pair_quotient(struct pair a, struct pair b) {
    real quotient = a.hi / b.hi;
    real rest = mad(-quotient, b.lo, residual(-quotient, b.hi, a.hi) + a.lo);
    return exact_ordered_sum(quotient, rest / b.hi);
}

#endif

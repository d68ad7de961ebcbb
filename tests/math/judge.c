#include "judge.h"

#include <mpfr.h>
#include <stdio.h>
#include <string.h>

#define BOUND 3.5

typedef int unary_truth(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary_truth(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static int true_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

#define DEFINE_TRUE_POW(name, exponent)                                                            \
    static int name(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {                         \
        MPFR_DECL_INIT(y, DBL_MANT_DIG);                                                           \
        mpfr_set_d(y, exponent, rounding);                                                         \
        return mpfr_pow(result, x, y, rounding);                                                   \
    }
DEFINE_TRUE_POW(true_pow_half, 0.5)
DEFINE_TRUE_POW(true_pow_5, 5)
DEFINE_TRUE_POW(true_pow_minus_2, -2)

#define EXACT(name, arity, expression)                                                             \
    static DEFINE_BATCH(plain_##name, for (int i = 0; i < count; i++), expression)
#define APPROXIMATE(...)
#include "subjects.def"

const struct subject subjects[] = {
#define EXACT(name, arity, expression) {#name, arity, spmd_##name, plain_##name, NULL},
#define APPROXIMATE(name, arity, truth, expression)                                                \
    {#name, arity, spmd_##name, NULL, (void (*)(void))truth},
#include "subjects.def"
    {0},
};

/* An infinite result stands for the power of two after the largest real. */
static double distance_in_ulp(mpfr_ptr truth, real result) {
    if (mpfr_nan_p(truth) || isnan(result))
        return mpfr_nan_p(truth) && isnan(result) ? 0 : INFINITY;
    if (!mpfr_signbit(truth) != !signbit(result)) return INFINITY;
    if (!mpfr_regular_p(truth)) return mpfr_cmp_d(truth, result) == 0 ? 0 : INFINITY;

    long exponent = mpfr_get_exp(truth);
    if (isinf(result) && exponent > LIMIT(MAX_EXP)) return 0;
    MPFR_DECL_INIT(difference, 64);
    mpfr_set_d(difference, result, MPFR_RNDN);
    if (isinf(result)) mpfr_set_si_2exp(difference, result > 0 ? 1 : -1, LIMIT(MAX_EXP), MPFR_RNDN);
    mpfr_sub(difference, difference, truth, MPFR_RNDN);
    if (exponent < LIMIT(MIN_EXP)) exponent = LIMIT(MIN_EXP);
    mpfr_mul_2si(difference, difference, LIMIT(MANT_DIG) - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(difference, MPFR_RNDN));
}

static double error_of(const struct subject *subject, real x, real y, real z, real result) {
    if (subject->plain) {
        real expected;
        subject->plain(1, &x, &y, &z, &expected);
        return is_same(result, expected) ? 0 : INFINITY;
    }
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    MPFR_DECL_INIT(truth, LIMIT(MANT_DIG) + 10);
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    int inexact = subject->arity == 1
                      ? ((unary_truth *)subject->truth)(truth, first, MPFR_RNDN)
                      : ((binary_truth *)subject->truth)(truth, first, second, MPFR_RNDN);
    /* C names these values exactly: exp(0), cos(0), pow(1, y), erfc(-inf) and the like. */
    bool is_special = !isfinite(x) || x == 0 || (subject->arity == 2 && (!isfinite(y) || y == 0)) ||
                      (x == 1 && subject->arity == 2);
    double distance = distance_in_ulp(truth, result);
    return is_special && !inexact && mpfr_integer_p(truth) && distance > 0 ? INFINITY : distance;
}

void judge(const struct subject *subject, real x, real y, real z, real result,
           struct worst *worst) {
    double error = error_of(subject, x, y, z, result);
    if (error > worst->error) *worst = (struct worst){error, x, y, z, result};
}

bool report(const struct subject *subject, const struct worst *worst) {
    bool passes = worst->error <= BOUND;
    printf("%-14s %s %.2f ULP", subject->name, passes ? "ok  " : "FAIL", worst->error);
    const real operands[] = {worst->x, worst->y, worst->z};
    for (int i = 0; worst->error > 0 && i < subject->arity; i++)
        printf("%s %a", i ? "," : " at", operands[i]);
    if (!passes) printf(", which gave %a", worst->result);
    printf("\n");
    fflush(stdout);
    return passes;
}

bool is_chosen(const struct subject *subject, int name_count, char **names) {
    for (int i = 0; i < name_count; i++)
        if (strcmp(names[i], subject->name) == 0) return true;
    return name_count == 0;
}

/* sampled COUNT [NAME...]: checks each subject on the special values and on COUNT random operands.
 * Ordinary and rare operands are mixed, so that they meet in one gang. */
#include "judge.h"

#include <stdlib.h>

enum { BATCH = 1001 };

/* Each is taken with both signs. The last ones are next to zeros of lgamma and of cos. */
static const real specials[] = {0,
                                LIMIT(TRUE_MIN),
                                LIMIT(MIN),
                                LIMIT(EPSILON),
                                0.5 - LIMIT(EPSILON) / 4,
                                0.5,
                                1,
                                1.5,
                                2,
                                3,
                                1 / LIMIT(EPSILON) - 0.5,
                                1 / LIMIT(EPSILON) + 1,
                                0x1p31,
                                LIMIT(MAX),
                                INFINITY,
                                NAN,
                                2.4570247382208006,
                                2.7476826467274127,
                                3.14358088834998,
                                3.955294284858598,
                                4.039361839740537,
                                7.000198333407325,
                                252.89820861816406,
                                IS_FLOAT ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849};
enum { SPECIAL_COUNT = 2 * sizeof specials / sizeof *specials };

static real special(long n) { return (n % 2 ? -1 : 1) * specials[n % SPECIAL_COUNT / 2]; }

static uint64_t random_bits(void) { return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48(); }

static double between(double low, double high) {
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}

/* A neighbour, which is most often a close one. */
static real near(double value) {
    word distance = (word)exp2(between(-1, lrand48() % 2 ? 2 : LIMIT(MANT_DIG) - 2));
    real neighbour = from_bits(bits_of((real)value) + (lrand48() % 2 ? distance : -distance));
    return isnan(neighbour) ? (real)value : neighbour;
}

static real random_operand(void) {
    double sign = lrand48() % 3 ? 1 : -1;
    real any = from_bits((word)random_bits());
    switch (lrand48() % 8) {
    case 0: return isnan(any) ? NAN : any; /* C leaves signalling NaNs open. */
    case 1: return near(special(lrand48()));
    case 2: return near(sign * round(exp2(between(0, 12))) / 2);
    case 3: return near(sign * round(exp2(between(0, 44))) * M_PI_2);
    case 4: return (real)(sign * exp2(between(-60, 60)));
    case 5: return (real)(sign * exp2(between(-4, 11)));
    default: return (real)(sign * between(0, 2));
    }
}

static void pick_operands(const struct subject *subject, long n, real *x, real *y, real *z) {
    *x = random_operand();
    *y = random_operand();
    *z = random_operand();
    if (n < 0) {
        *x = special(-n);
        *y = special(-n / SPECIAL_COUNT);
        *z = special(-n / SPECIAL_COUNT / SPECIAL_COUNT);
    } else if (subject->arity > 1 && n % 4 == 0) {
        /* A power anywhere in the range, and a sum that cancels. */
        *y = (real)(between(-1.2, 1.05) * LIMIT(MAX_EXP) / log2(fabs(*x)));
        *z = near(-*x * *y);
    } else if (subject->arity > 1 && n % 4 == 1) {
        *y = near(*x / round(between(-20, 20)));
    }
}

static bool check(const struct subject *subject, long count) {
    struct worst worst = {0};
    srand48(1);
    for (long first = -(long)pow(SPECIAL_COUNT, subject->arity); first < count; first += BATCH) {
        real x[BATCH], y[BATCH], z[BATCH], results[BATCH];
        for (int i = 0; i < BATCH; i++) pick_operands(subject, first + i, &x[i], &y[i], &z[i]);
        subject->spmd(BATCH, x, y, z, results);
        for (int i = 0; i < BATCH; i++) judge(subject, x[i], y[i], z[i], results[i], &worst);
    }
    return report(subject, &worst);
}

int main(int argc, char **argv) {
    bool passes = argc > 1;
    for (const struct subject *subject = subjects; argc > 1 && subject->name; subject++)
        if (is_chosen(subject, argc - 2, argv + 2))
            passes &= check(subject, strtol(argv[1], NULL, 10));
    return !passes;
}

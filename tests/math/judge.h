/* Measures results against MPFR, or against plain C where C is exact. */
#ifndef JUDGE_H
#define JUDGE_H

#include "subjects.h"

#include <stdbool.h>

struct subject {
    const char *name;
    int arity;
    batch *spmd;
    /* An exact subject has the first, and the others have one of MPFR's functions. */
    batch *plain;
    void (*truth)(void);
};

/* Ends with a null name. */
extern const struct subject subjects[];

/* The largest error so far, in ULP. A wrong special value or sign counts as infinite. */
struct worst {
    double error;
    real x, y, z, result;
};

union real_bits {
    real value;
    word bits;
};

static inline real from_bits(word bits) { return (union real_bits){.bits = bits}.value; }
static inline word bits_of(real value) { return (union real_bits){.value = value}.bits; }

static inline bool is_same(real a, real b) {
    return (bits_of(a) == bits_of(b)) | (isnan(a) & isnan(b));
}

void judge(const struct subject *subject, real x, real y, real z, real result, struct worst *worst);
/* Prints one line, and returns whether the subject is within its bound. */
bool report(const struct subject *subject, const struct worst *worst);
/* Whether the subject is one of the names, or there are none. */
bool is_chosen(const struct subject *subject, int name_count, char **names);

#endif

#define _GNU_SOURCE
#include "estimate.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* glibc has vector forms of these, but declares them only under -ffast-math. */
// clang-format off
#define VECTOR_FUNCTIONS(X)                                                                        \
    X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan)         \
    X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(cbrt) X(erf)      \
    X(erfc)
// clang-format on
#define ALL_FUNCTIONS(X) VECTOR_FUNCTIONS(X) X(lgamma) X(tgamma)

#ifdef __x86_64__
#define DECLARE_VECTOR(name) __attribute__((simd("notinbranch"), const)) double name(double);
VECTOR_FUNCTIONS(DECLARE_VECTOR)
#endif

/* Outside the domain, and where they saturate, the functions are slow and constant. */
static bool fill_if_constant(int count, double first, double last, double *results) {
    bool is_constant = first == last || (isnan(first) && isnan(last));
    for (int i = 0; is_constant && i < count; i++) results[i] = first;
    return is_constant;
}

#define DEFINE_ESTIMATOR(name)                                                                     \
    static void estimate_##name(int count, const float *x, double *results) {                      \
        if (isfinite(x[0]) && x[0] != 0 &&                                                         \
            fill_if_constant(count, name(x[0]), name(x[count - 1]), results))                      \
            return;                                                                                \
        for (int i = 0; i < count; i++) results[i] = name(x[i]);                                   \
    }
ALL_FUNCTIONS(DEFINE_ESTIMATOR)

estimator *find_estimator(const char *wanted) {
#define MATCH(name)                                                                                \
    if (strcmp(wanted, #name) == 0) return estimate_##name;
    ALL_FUNCTIONS(MATCH)
    return NULL;
}

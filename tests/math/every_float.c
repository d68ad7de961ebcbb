/* every_float [NAME...]: checks each subject of one operand on all 2^32 floats. MPFR is too slow
 * for that, so it only judges the results that are furthest from the C library's double result. */
#include "estimate.h"
#include "judge.h"

enum { BLOCK = 2048 };

/* In ULP, as judge.c measures it, but for the estimate's own error. Has no branches. */
static inline double estimated_error(float result, double estimate) {
    float binade = from_bits(bits_of((float)(estimate * (1 - 0x1p-24))) & bits_of(INFINITY));
    binade = binade > FLT_MIN ? binade : FLT_MIN;
    binade = binade < 0x1p127f ? binade : 0x1p127f;
    double error = fabs(result - estimate) / (binade * 0x1p-23);
    bool is_comparable = (error < INFINITY) & !((bits_of(result) ^ bits_of((float)estimate)) >> 31);
    return is_same(result, (float)estimate) ? 0 : is_comparable ? error : INFINITY;
}

static void check_block(const struct subject *subject, estimator *estimate, const float *x,
                        struct worst *worst) {
    float results[BLOCK];
    double errors[BLOCK];
    subject->spmd(BLOCK, x, x, x, results);
    if (subject->plain) {
        float expected[BLOCK];
        subject->plain(BLOCK, x, x, x, expected);
        for (int i = 0; i < BLOCK; i++) errors[i] = is_same(results[i], expected[i]) ? 0 : INFINITY;
    } else {
        estimate(BLOCK, x, errors);
        for (int i = 0; i < BLOCK; i++) errors[i] = estimated_error(results[i], errors[i]);
    }

    /* The margin is far more than a double's error, and far less than is printed. */
    double threshold = worst->error + 1e-4;
    long suspects = 0;
    for (int i = 0; i < BLOCK; i++) suspects += errors[i] > threshold;
    for (int i = 0; suspects && i < BLOCK; i++)
        if (errors[i] > worst->error + 1e-4) judge(subject, x[i], 0, 0, results[i], worst);
}

static bool check(const struct subject *subject, estimator *estimate) {
    /* A result that is the rounded estimate is not judged, and is up to half a unit off. */
    struct worst worst = {.error = subject->plain ? 0 : 0.5};
    for (uint64_t first = 0; first <= UINT32_MAX; first += BLOCK) {
        float x[BLOCK];
        for (int i = 0; i < BLOCK; i++) x[i] = from_bits((uint32_t)first + i);
        check_block(subject, estimate, x, &worst);
    }
    return report(subject, &worst);
}

int main(int argc, char **argv) {
    bool passes = true;
    for (const struct subject *subject = subjects; subject->name; subject++) {
        estimator *estimate = find_estimator(subject->name);
        if (subject->arity == 1 && (subject->plain || estimate) &&
            is_chosen(subject, argc - 1, argv + 1))
            passes &= check(subject, estimate);
    }
    return !passes;
}

// RUN: %compile -O0 %isa=sse2 -ffp-contract=off %s -o %t -lm && %t
// RUN: %compile -O2 %isa=%best_isa -ffp-contract=off %s -o %t -lm && %t
#define _GNU_SOURCE
#include "agree.h"
#include <complex.h>
#include <float.h>
#include <math.h>

static double special(int i) {
    static const double values[] = {0.0,       -0.0, 1.5,         -2.25, INFINITY,
                                    -INFINITY, NAN,  DBL_MIN / 4, 1e30};
    return values[i % 9];
}

static uint64_t test_classes(int i) {
    double x = special(i);
    float y = x;
    long double z = x;
    uint64_t sum = mix(!!isnan(x) + 2 * !!isinf(y), !!isfinite(z) + 2 * !!isnormal(x));
    sum = mix(sum, fpclassify(x) * 8 + fpclassify(y));
    return x == x ? mix(sum, !!signbit(x) + 2 * !!signbit(y) + 4 * !!signbit(z)) : sum;
}

static uint64_t test_comparisons(int i) {
    double a = special(i), b = special(i / 9);
    return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | !(a > b) << 4 |
           isgreater(a, b) << 5 | islessequal(a, b) << 6 | islessgreater(a, b) << 7 |
           isunordered(a, b) << 8 | bits(a < b ? a : b) << 9;
}

static uint64_t test_conversions(int i) {
    uint64_t large = noise(i);
    float narrow = (float)large / 4;
    long double extended = (long double)large / 3 + 0.1L;
    uint64_t sum = mix((uint64_t)narrow, (uint64_t)extended);
    sum = mix(sum, (unsigned char)(i * 1.5f) + (short)(i * -3.5) + (_Bool)(i * 0.01f));
    return mix(sum, bits((double)extended) + bits((int64_t)large) + bits(-fabsf(narrow)));
}

static uint64_t test_unusual_types(int i) {
    _Float16 half = (_Float16)(i * 0.37f);
    __float128 quad = (__float128)i / 7 + 0.1Q;
    half = half + (_Float16)1.25f;
    return mix(bits(half), bits((double)(quad * quad - i)));
}

static uint64_t complex_bits(double complex z) { return mix(bits(creal(z)), bits(cimag(z))); }

static uint64_t test_complex_numbers(int i) {
    double complex a = i + 2.5 * I, b = 3 - i * I;
    float complex narrow = a;
    _Complex int whole = i, divisor = 2;
    __imag__ whole = 100 - i;
    __imag__ divisor = 1;
    whole = whole * whole / divisor;
    __real__ narrow += 1;
    uint64_t sum = mix(complex_bits(a * b - conj(a)), complex_bits(-a / b + narrow * narrow));
    return mix(sum, __real__ whole * 3 + __imag__ whole + (a == b) + (a != narrow));
}

static uint64_t test_complex_infinities(int i) {
    double complex a = __builtin_complex(special(i), special(i / 9));
    a = a * __builtin_complex(INFINITY + 0.0, i * 1.0);
    return !!isinf(creal(a)) + 2 * !!isinf(cimag(a));
}

static uint64_t test_library(int i) {
    float sine, cosine;
    int exponent;
    sincosf(i * 0.1f, &sine, &cosine);
    double fraction = frexp(i + 0.5, &exponent);
    uint64_t sum =
        mix(fabsf(sine - sinf(i * 0.1f)) < 1e-5f, fabsf(cosine - cosf(i * 0.1f)) < 1e-5f);
    sum = mix(sum, bits(fraction) + exponent + bits(sqrtl(i)) + lround(i * 0.3));
    return mix(sum, bits(copysign(i, special(i % 6))) + bits(__builtin_powi(2, i % 9)));
}

#define TESTS(X)                                                                                   \
    X(classes)                                                                                     \
    X(comparisons)                                                                                 \
    X(conversions) X(unusual_types) X(complex_numbers) X(complex_infinities) X(library)
RUN_TESTS(TESTS)

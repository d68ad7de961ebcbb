/* Functions of a number's exponent and digits. All are exact. */
#include "exponential.h"

#include <limits.h>

INLINE bool is_finite_nonzero(real x) { return (x != 0) & (fabs(x) < INFINITY); }

real frexp(real x, int *exponent) {
    bool is_subnormal = fabs(x) < SMALLEST_NORMAL;
    word bits = bits_of(is_subnormal ? x * ALL_WHOLE : x), field = bits & bits_of(INFINITY);
    int found = (int)(field >> FRACTION_BITS) - (BIAS - 1) - (is_subnormal ? FRACTION_BITS : 0);
    *exponent = is_finite_nonzero(x) ? found : 0;
    return is_finite_nonzero(x) ? from_bits(bits - field + bits_of(0.5f)) : x;
}

INLINE int exponent_of(real x) {
    int exponent;
    frexp(x, &exponent);
    return exponent - 1;
}

real logb(real x) {
    real special = x == 0 ? -INFINITY : fabs(x);
    return is_finite_nonzero(x) ? (real)exponent_of(x) : special;
}

/* FP_ILOGB0 and FP_ILOGBNAN are the C library's choice, and differ between processors. */
int ilogb(real x) {
    int special = x == 0 ? -INT_MAX : INT_MAX;
    special = is_x86 && fabs(x) != INFINITY ? INT_MIN : special;
    return is_finite_nonzero(x) ? exponent_of(x) : special;
}

#define WITHIN(n, limit) __builtin_elementwise_max(__builtin_elementwise_min(n, limit), -(limit))

real ldexp(real x, int n) {
    real result = x * two_to(n);
    if (RARELY((n <= -BIAS) | (n > BIAS))) {
        int exponent;
        real fraction = frexp(x, &exponent);
        result = scale(fraction, WITHIN(exponent + WITHIN(n, 4 * BIAS), (int)HOPELESS_EXPONENT));
    }
    return result;
}

real scalbn(real x, int n) { return ldexp(x, n); }
real scalbln(real x, long n) { return ldexp(x, (int)WITHIN(n, (long)INT_MAX)); }

real nextafter(real x, real toward) {
    real next = from_bits(bits_of(x) + ((toward > x) == (x > 0) ? 1 : (word)-1));
    next = x == 0 ? copysign(from_bits(1), toward) : next;
    next = x == toward ? toward : next;
    return __builtin_isunordered(x, toward) ? x + toward : next;
}

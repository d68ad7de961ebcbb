/* Rounding to whole numbers. All of it is exact. */
#include "real.h"

real rint(real x) {
    if (has_rounding) return __builtin_elementwise_rint(x);
    real rounder = copysign(ALL_WHOLE, x);
    return fabs(x) < ALL_WHOLE ? copysign(x + rounder - rounder, x) : x;
}

real nearbyint(real x) { return rint(x); }
real roundeven(real x) { return has_rounding ? __builtin_elementwise_roundeven(x) : rint(x); }

real floor(real x) {
    if (has_rounding) return __builtin_elementwise_floor(x);
    real nearest = rint(x);
    return nearest - (nearest > x ? 1 : 0);
}

real ceil(real x) { return has_rounding ? __builtin_elementwise_ceil(x) : -floor(-x); }

real trunc(real x) {
    return has_rounding ? __builtin_elementwise_trunc(x) : copysign(floor(fabs(x)), x);
}

/* Adding a full half would carry the number just below 1/2 up to 1. */
real round(real x) { return trunc(x + copysign(from_bits(bits_of(0.5f) - 1), x)); }

/* Few targets convert vectors to 64-bit integers. C leaves the result open if it does not fit. */
INLINE long to_long(real whole) {
    bool is_short = fabs(whole) < 0x1p31f;
    long result = (int)(is_short ? whole : 0);
    if (RARELY(!is_short)) result = (long)(fabs(whole) < 0x1p63f ? whole : -0x1p63f);
    return result;
}

long lrint(real x) { return to_long(rint(x)); }
long lround(real x) { return to_long(round(x)); }
long long llrint(real x) { return lrint(x); }
long long llround(real x) { return lround(x); }

real modf(real x, real *whole) {
    *whole = trunc(x);
    return copysign(fabs(x) == INFINITY ? 0 : x - *whole, x);
}

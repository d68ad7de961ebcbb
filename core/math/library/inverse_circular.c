/* The inverses of sine, cosine and tangent. */
#include "coefficients.h"

/* quarters pi / 2 + angle */
INLINE real add_quarters(real quarters, real angle) {
    return mad(quarters, HALF_PI.hi, mad(quarters, HALF_PI.lo, angle));
}

/* For a in [0, 1]: asin(a) up to 1/2, and above it acos(a), which is 2 asin(sqrt((1 - a) / 2)). */
INLINE real lesser_arc(real a) {
    bool is_steep = a > 0.5f;
    real square = is_steep ? mad(a, -0.5f, 0.5f) : a * a;
    real leg = is_steep ? 2 * sqrt(square) : a;
    return mad(leg * square, POLYNOMIAL(square, asin_terms), leg);
}

real asin(real x) {
    real arc = lesser_arc(fabs(x));
    return copysign(fabs(x) > 0.5f ? add_quarters(1, -arc) : arc, x);
}

real acos(real x) {
    real arc = copysign(lesser_arc(fabs(x)), x);
    bool is_steep = fabs(x) > 0.5f;
    return add_quarters(is_steep ? 1 - copysign(1, x) : 1, is_steep ? arc : -arc);
}

real atan(real x) {
    real a = fabs(x), slope = at_most(a, 1 / a);
    real arc = ODD_POLYNOMIAL(slope, atan_terms);
    return copysign(a > 1 ? add_quarters(1, -arc) : arc, x);
}

real atan2(real y, real x) {
    real across = fabs(x), up = fabs(y);
    bool is_steep = up > across;
    real slope = at_most(up, across) / at_least(across, up);
    /* Two zeros, or two infinities. */
    if (RARELY(is_nan(slope))) slope = up == across ? at_most(up, 1) : slope;
    real arc = flip_sign(ODD_POLYNOMIAL(slope, atan_terms), bits_of(x));
    return copysign(add_quarters(is_steep ? 1 : 1 - copysign(1, x), is_steep ? -arc : arc), y);
}

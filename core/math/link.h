#ifndef LOCKSTEP_MATH_LINK_H
#define LOCKSTEP_MATH_LINK_H

#include "support/unit.h"

/* Needs a unit that is bound to a target. The functions that it adds are internal, and have the
 * attribute "lockstep-math". They are `alwaysinline`, or `noinline` and `cold`. Those with several
 * results write to locals, so SROA should follow inlining. */
void link_math(struct unit *unit);

#endif

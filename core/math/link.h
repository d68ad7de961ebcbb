#ifndef LOCKSTEP_MATH_LINK_H
#define LOCKSTEP_MATH_LINK_H

#include "support/unit.h"

void link_math(struct unit *unit);

#endif

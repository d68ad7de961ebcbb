/* The passes after vectorising. */
#ifndef LOCKSTEP_LOWER_H
#define LOCKSTEP_LOWER_H

#include "support/vectors.h"

void lower_builtins(struct unit *unit);
void scalarise_single_addresses(struct unit *unit);
void optimise(struct unit *unit);

#endif

/* Calls to and from the host's code must keep the host's convention under every ISA. */
#ifndef LOCKSTEP_CONVENTIONS_H
#define LOCKSTEP_CONVENTIONS_H

#include "support/unit.h"

/* Reports each call and entry that could not. */
void check_conventions(struct unit *unit);

#endif

/* The `check` option: docs/check.md describes it. The passes here add calls of the *monitor*, a
 * small library that is compiled into the program, and that stops it. */
#ifndef LOCKSTEP_CHECK_H
#define LOCKSTEP_CHECK_H

#include "kernel/kernel.h"
#include "loops/foreach.h"

/* These do nothing without the option. The first takes a loop that has been prepared, so that the
 * option changes no verdict on a program. `outer` describes the loop's caller. */
void watch_foreach(struct unit *unit, struct foreach *loop, const struct shapes *outer);
void watch_barriers(struct unit *unit, const struct kernel *kernel);
void link_monitor(struct unit *unit);

#endif

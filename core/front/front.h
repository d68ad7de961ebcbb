/* The passes that turn what a plugin hands over into IR with typed built-ins. They run before
 * locals become SSA values, so they can move edges without mending phis. */
#ifndef LOCKSTEP_FRONT_H
#define LOCKSTEP_FRONT_H

#include "analysis/cfg.h"

void drop_checks(struct unit *unit);
void straighten_jumps(struct unit *unit);
void read_markers(struct unit *unit);
void read_loops(struct unit *unit);
void read_locals(struct unit *unit);

/* Whether the function is the header's "__lockstep_NAME". */
bool is_marker(LLVMValueRef function, const char *name);

#endif

/* What the report says of the vectoriser's choices. */
#ifndef LOCKSTEP_EXPLAIN_H
#define LOCKSTEP_EXPLAIN_H

#include "widen/plan.h"

/* The gathers, scatters, divergent loops and per-lane work of a function or a body. */
void explain_code(const struct shapes *shapes);
void explain_foreach(struct unit *unit, const struct foreach *loop, const struct plan *plan);

#endif

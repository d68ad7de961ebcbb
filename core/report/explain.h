/* What the report says of the vectoriser's choices. */
#ifndef LOCKSTEP_EXPLAIN_H
#define LOCKSTEP_EXPLAIN_H

#include "widen/plan.h"

void explain_entry(const struct instance *instance, LLVMValueRef entry, unsigned lanes);
/* A callee that was not inlined, or a lane function as other files call it. */
void explain_variant(const struct shapes *shapes, LLVMValueRef source, unsigned lanes);
/* Exports are made once, and for several ISAs, so the report has one of its own made. */
void explain_lane_function(struct unit *unit, LLVMValueRef entry);
void explain_foreach(struct unit *unit, const struct foreach *loop, const struct plan *plan);

#endif

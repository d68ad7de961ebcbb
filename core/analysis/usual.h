/* Guesses how tests of an index come out away from the edges of an array. */
#ifndef LOCKSTEP_USUAL_H
#define LOCKSTEP_USUAL_H

#include "analysis/cfg.h"

/* An index that has to stay below a smaller constant is seldom inside. */
enum { SHORTEST_INTERIOR = 64 };

struct outcome {
    LLVMValueRef comparison;
    bool truth;
};

typedef ARRAY_OF(struct outcome) outcome_list;

/* What the integer comparisons give when the usual arm is taken. Empty if no arm stands out. */
outcome_list usual_for_select(struct arena *arena, LLVMValueRef select, const bool arm_varies[2]);
outcome_list usual_for_branch(struct arena *arena, const struct cfg *cfg, const struct node *node);

/* False if the modulus is a constant so small that an index would go round it many times. */
bool may_wrap_at_edge(LLVMValueRef remainder);
/* Whether the modulus was added first, as in "(x + w - 1) % w". */
bool is_shifted_remainder(LLVMValueRef remainder);
/* Its value where the index does not wrap. Builds before it. */
LLVMValueRef build_unwrapped(struct unit *unit, LLVMValueRef remainder);

#endif

/* Value numbering: which values are computed in the same way, if two loads from one address give
 * one value. */
#ifndef LOCKSTEP_NUMBERING_H
#define LOCKSTEP_NUMBERING_H

#include "support/ir.h"

/* Zero is an empty one. */
struct numbering {
    struct map models, by_hash;
};

/* The same value for all that are computed in the same way. */
LLVMValueRef model_of(struct arena *arena, struct numbering *numbering, LLVMValueRef value);

#endif

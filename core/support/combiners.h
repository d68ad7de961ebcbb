/* The operations that reductions, scans and atomic updates combine values with. */
#ifndef LOCKSTEP_COMBINERS_H
#define LOCKSTEP_COMBINERS_H

#include "support/ir.h"

/* Whether they are floating follows from their type. */
enum combiner {
    COMBINE_ADD,
    COMBINE_MUL,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_UNSIGNED_MIN,
    COMBINE_UNSIGNED_MAX,
};

/* Whether the instruction combines its operands in one of these ways. Subtraction and
 * multiply-add count as addition. */
bool combiner_of(LLVMValueRef inst, enum combiner *combiner);
/* Whether it combines something into this operand, whatever the order of such steps. */
bool accumulates_into(LLVMValueRef inst, unsigned position);
bool atomic_for_combiner(enum combiner combiner, LLVMTypeRef type, LLVMAtomicRMWBinOp *operation);
/* Both work on vectors too. */
LLVMValueRef build_combine(struct unit *unit, enum combiner combiner, LLVMValueRef a,
                           LLVMValueRef b);
LLVMValueRef identity_of(enum combiner combiner, LLVMTypeRef type);

#endif

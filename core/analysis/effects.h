/* What instructions and functions do, beyond giving a value. */
#ifndef LOCKSTEP_EFFECTS_H
#define LOCKSTEP_EFFECTS_H

#include "analysis/cfg.h"
#include "front/builtins.h"

/* A load or store that is neither volatile nor atomic. */
bool is_plain_access(LLVMValueRef inst);
/* These four take a load or a store. */
LLVMValueRef address_of(LLVMValueRef access);
static inline void set_address(LLVMValueRef access, LLVMValueRef pointer) {
    LLVMSetOperand(access, LLVMIsAStoreInst(access) != NULL, pointer);
}
LLVMTypeRef accessed_type(LLVMValueRef access);
uint64_t accessed_bytes(const struct unit *unit, LLVMValueRef access);

/* A call that only tells the optimiser or the core something, and gives nothing. */
bool is_hint(LLVMValueRef inst);
bool may_read(LLVMValueRef inst);
/* Writing memory, or anything else that the program could notice. */
bool has_side_effects(LLVMValueRef inst);
bool is_division(LLVMValueRef inst);
bool is_trapping_division(LLVMValueRef inst);
/* It touches no memory, cannot trap, and does not depend on the active lanes. */
bool can_speculate(LLVMValueRef inst);

static inline bool is_lane_function(LLVMValueRef function) {
    return string_attribute(function, "lockstep-lanes");
}
static inline bool is_section_call(LLVMValueRef inst) {
    return callee_of(inst) && string_attribute(callee_of(inst), "lockstep-section");
}
/* A function that is never vectorised, but called once for each lane. */
bool is_scalar_only(LLVMValueRef function);

/* A bit for each built-in that the function or its callees call. */
typedef uint32_t builtin_set;
builtin_set builtins_reached(struct arena *arena, LLVMValueRef function);
static inline builtin_set only(enum builtin builtin) { return 1u << builtin; }
builtin_set lane_observers(void);
/* Whether the instruction is a lane built-in, or a call that reaches one. */
bool observes_lanes(struct arena *arena, LLVMValueRef inst);

bool branches_on(const struct node *node, enum builtin builtin);
/* Whether the block is the one that runs when a call of the built-in is true. */
bool starts_body_of(const struct node *node, enum builtin builtin);
/* By order: whether a block lies in such a body. */
const bool *blocks_under(struct arena *arena, const struct cfg *cfg, enum builtin builtin);

#endif

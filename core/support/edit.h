/* Changes to control flow and to whole functions, which LLVM's C API lacks. */
#ifndef LOCKSTEP_EDIT_H
#define LOCKSTEP_EDIT_H

#include "support/ir.h"

/* Each block once. */
block_list predecessors_of(struct arena *arena, LLVMBasicBlockRef block);
/* Those that `first` leads to before it reaches `after`. They are added to `inside` too. */
block_list blocks_between(struct arena *arena, LLVMBasicBlockRef first, LLVMBasicBlockRef after,
                          struct map *inside);
void replace_operand(LLVMValueRef user, LLVMValueRef old, LLVMValueRef new);
/* The one value that a phi can have; null if there are several, or if it is no phi. */
LLVMValueRef only_source(LLVMValueRef phi);
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef from);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);

/* Makes the phis of `block` name `to` in place of `from`, or forget `from` if `to` is null. Like
 * all that edits a phi, it replaces the phi with a new one. */
void rename_predecessor(struct unit *unit, LLVMBasicBlockRef block, LLVMBasicBlockRef from,
                        LLVMBasicBlockRef to);
/* Changes the terminator of `from` alone, and no phi. */
void retarget(LLVMBasicBlockRef from, LLVMBasicBlockRef old_target, LLVMBasicBlockRef new_target);
/* Replaces the terminator with a jump to one of its successors. */
void keep_only_edge(struct unit *unit, LLVMBasicBlockRef from, LLVMBasicBlockRef kept);
/* Leads the edges from `sources` to `target` through one new block, and returns that. */
LLVMBasicBlockRef merge_edges(struct unit *unit, LLVMBasicBlockRef target,
                              const LLVMBasicBlockRef *sources, unsigned count);
/* Moves `inst` and what follows it to a new block, to which the old one jumps. */
LLVMBasicBlockRef split_before(struct unit *unit, LLVMValueRef inst);

/* An internal function with the attributes that say how to compile `model`. */
LLVMValueRef add_function_like(struct unit *unit, LLVMValueRef model, const char *suffix,
                               LLVMTypeRef type);
/* An internal copy. If `copies` is not null, it maps each parameter, block and instruction to its
 * copy. */
LLVMValueRef clone_function(struct unit *unit, LLVMValueRef function, struct map *copies);
void delete_body(LLVMValueRef function);
/* Inlines every call that is marked so, or whose callee is. This also deletes unused functions
 * that are marked alwaysinline. */
void inline_marked_calls(struct unit *unit);
void mark_for_inlining(struct unit *unit, LLVMValueRef call);

/* Moves the blocks from `first` up to, but without, `after` into a new function, and returns the
 * call that takes their place. `first` must have one predecessor, and `after` one among them.
 * The `leading` values become the first parameters; results come back through new locals. */
LLVMValueRef outline_blocks(struct unit *unit, LLVMBasicBlockRef first, LLVMBasicBlockRef after,
                            value_list leading, const char *suffix);

#endif

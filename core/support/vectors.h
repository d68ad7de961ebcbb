/* Values that hold one element for each lane of a row. Integers, pointers and the usual floating
 * types become LLVM vectors, a struct becomes a struct of such, and anything else an array. */
#ifndef LOCKSTEP_VECTORS_H
#define LOCKSTEP_VECTORS_H

#include "support/combiners.h"

enum { MAX_LANES = 128 };

bool has_vector_form(LLVMTypeRef type);
/* Whether a vector of them lies in memory as an array of them does. */
bool is_packable(const struct unit *unit, LLVMTypeRef type);
LLVMTypeRef wide_type(struct unit *unit, LLVMTypeRef type, unsigned lanes);
static inline unsigned lanes_of(LLVMValueRef vector) {
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}
/* A vector as long as `model`, or a scalar if that is one. */
LLVMTypeRef shaped_like(LLVMValueRef model, LLVMTypeRef element);

LLVMValueRef build_splat(struct unit *unit, LLVMValueRef value, unsigned lanes);
LLVMValueRef build_get_lane(struct unit *unit, LLVMValueRef wide, unsigned lane);
/* The same, also for a struct of `type`. */
LLVMValueRef build_lane_of(struct unit *unit, LLVMValueRef wide, LLVMTypeRef type, unsigned lane);
LLVMValueRef build_set_lane(struct unit *unit, LLVMValueRef wide, LLVMValueRef value,
                            unsigned lane);
/* `condition` is one truth value, or one for each lane. */
LLVMValueRef build_blend(struct unit *unit, LLVMValueRef condition, LLVMValueRef chosen,
                         LLVMValueRef other);

/* The same bits as elements of another type; integers are truncated or zero-extended. */
LLVMValueRef reinterpret(struct unit *unit, LLVMValueRef value, LLVMTypeRef element);
/* Combines all the lanes, and leaves the result in each. */
LLVMValueRef build_fold(struct unit *unit, LLVMValueRef vector, enum combiner combiner);

/* first, first + step, ... */
LLVMValueRef const_sequence(LLVMTypeRef element, unsigned count, int64_t first, int64_t step);
LLVMValueRef build_permute(struct unit *unit, LLVMValueRef a, LLVMValueRef b, const int *indices,
                           unsigned count);
/* Elements first, first + step, ... */
LLVMValueRef build_slice(struct unit *unit, LLVMValueRef vector, unsigned count, int first,
                         int step);
LLVMValueRef build_concatenation(struct unit *unit, const LLVMValueRef *vectors, unsigned count);

/* A mask as an integer, with lane 0 in the lowest bit. */
LLVMValueRef build_mask_bits(struct unit *unit, LLVMValueRef mask);
LLVMValueRef build_any(struct unit *unit, LLVMValueRef mask);
LLVMValueRef build_all(struct unit *unit, LLVMValueRef mask);
/* Counts, as i32. The first and last lane need a mask that is not empty. */
LLVMValueRef build_lane_count(struct unit *unit, LLVMValueRef mask);
LLVMValueRef build_first_lane(struct unit *unit, LLVMValueRef mask);
LLVMValueRef build_last_lane(struct unit *unit, LLVMValueRef mask);
/* The mask of the first `count` lanes. `count` is an i64 of any size. */
LLVMValueRef build_prefix_mask(struct unit *unit, LLVMValueRef count, unsigned lanes);

/* The same vector, of 4- or 8-byte elements. The fence costs no instruction, and keeps LLVM from
 * merging what makes the vector with what uses it. */
LLVMValueRef build_fence(struct unit *unit, LLVMValueRef vector);
/* Calls an intrinsic that is overloaded on its first operand's type alone. */
LLVMValueRef build_simple_intrinsic(struct unit *unit, const char *name, LLVMValueRef *arguments,
                                    unsigned count);
void set_argument_alignment(struct unit *unit, LLVMValueRef call, unsigned position,
                            unsigned alignment);

#endif

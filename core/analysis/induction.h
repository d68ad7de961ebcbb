/* Counters of plain `for` loops. */
#ifndef LOCKSTEP_INDUCTION_H
#define LOCKSTEP_INDUCTION_H

#include "analysis/cfg.h"

/* Inside the loop, the counter lies between `first` and `limit + limit_offset`. */
struct induction {
    const struct loop *loop;
    LLVMValueRef first, limit;
    int64_t step, limit_offset;
    /* Nothing else ends the loop. */
    bool is_only_exit;
    /* It is signed and cannot overflow, so it certainly stays within those bounds. */
    bool is_exact;
};

/* Whether `value` is a header's phi to which each round adds `step`, or from which it takes it. */
bool read_walk(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef *first, LLVMValueRef *step);
/* The same, for one that moves by a constant. */
bool read_counter(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef *first, int64_t *step);
/* The same, for one that the header tests. */
bool read_induction(const struct cfg *cfg, LLVMValueRef value, struct induction *induction);

/* A new counter from zero, in the type of `step`, before the header's phi `position`. */
LLVMValueRef add_counter(struct unit *unit, const struct node *header, LLVMValueRef position,
                         LLVMValueRef step, bool may_wrap);

/* 0 unless a counter with constant bounds is all that ends the loop. */
uint64_t constant_rounds(const struct cfg *cfg, const struct loop *loop);

/* What an integer comparison by order says when it is `truth`. */
struct ordering {
    LLVMValueRef small, large;
    bool is_strict;
};
struct ordering read_ordering(LLVMValueRef comparison, bool truth);

#endif

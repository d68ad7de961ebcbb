/* What an interior body takes for granted, as tests at its start. */
#ifndef LOCKSTEP_BUNDLE_ASSUMPTIONS_H
#define LOCKSTEP_BUNDLE_ASSUMPTIONS_H

#include "analysis/address.h"
#include "bundle/bundle.h"

/* `terms` plus `offset` is not negative. */
struct bound {
    polynomial terms;
    int64_t offset;
};

struct assumptions {
    struct unit *unit;
    const struct cfg *cfg;
    ARRAY_OF(struct bound) bounds;
};

/* An integer that moves evenly with the ids. */
struct linear {
    polynomial sum;
    /* 0 if the sum is its signed value. Otherwise it is so only from 0 up to this. */
    int64_t exact_up_to;
    bool has_id, has_counter;
};

/* Gives the body an empty first block, for the tests. */
struct assumptions begin_assumptions(struct unit *unit, LLVMValueRef body);
void write_assumptions(struct assumptions *assumptions);

/* Whether all members have one value, which can be computed at the start. */
bool is_common_value(const struct unit *unit, LLVMValueRef value);
/* `user` is where the value is needed. */
bool read_linear(struct assumptions *assumptions, LLVMValueRef value, LLVMValueRef user,
                 struct linear *linear);
/* Assumes that small + gap <= large. */
void assume_order(struct assumptions *assumptions, struct linear small, int64_t gap,
                  struct linear large);
void assume_within(struct assumptions *assumptions, polynomial sum, int64_t highest);
/* Assumes that the two accesses share no byte. False if that cannot be tested at the start. */
bool assume_apart(struct assumptions *assumptions, LLVMValueRef a, LLVMValueRef b);
/* In 64 bits, among the tests, where it leaves the builder. */
LLVMValueRef build_at_start(struct assumptions *assumptions, polynomial sum);
void build_assumption(struct unit *unit, enum assumption kind, LLVMValueRef holds);
/* Assumes that all members have one value of something that only rises or falls with each id. */
LLVMValueRef build_agreed(struct unit *unit, LLVMValueRef value);

/* strided_loops.c */
void share_strided_loops(struct unit *unit, LLVMValueRef body);

#endif

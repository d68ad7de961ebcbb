/* The instructions through which a carried local's value flows from the body's start to its end. */
#ifndef LOCKSTEP_CHAIN_H
#define LOCKSTEP_CHAIN_H

#include "loops/foreach.h"

struct chain {
    /* Either is null if the body does not need it. */
    LLVMValueRef load, store;
    /* What depends on the load, and what the store depends on. The load is one of them. */
    value_list links;
    struct map is_link;
    /* The links that compute, rather than choose or convert. */
    value_list operations;
    /* What phis and selects bring in from elsewhere: values assigned to the local. */
    value_list assigned;
    /* The other users of links. */
    value_list reads;
    bool has_casts;
};

struct chain find_chain(struct arena *arena, LLVMValueRef cell);
struct chain chain_between(struct arena *arena, LLVMValueRef load, LLVMValueRef store);
/* For a place that is loaded several times. `load` becomes the first of them. */
struct chain chain_from_loads(struct arena *arena, value_list loads, LLVMValueRef store);

static inline bool is_link(const struct chain *chain, LLVMValueRef value) {
    return map_get(&chain->is_link, value);
}
/* The position of the one operand that is a link, or -1. */
int linked_operand(const struct chain *chain, LLVMValueRef inst);
/* Whether the chain only combines other values into its own, and in one way. */
bool find_combiner(const struct unit *unit, const struct chain *chain, enum combiner *combiner);
/* GCC writes a product with -1 as a negation, and one with 2 as a sum. */
struct chain with_products_restored(struct unit *unit, struct chain chain);
LLVMValueRef without_extensions(LLVMValueRef value);
/* Null unless the value has exactly one use. */
LLVMValueRef only_user(LLVMValueRef value);
void drop_wrap_flags(LLVMValueRef inst);

/* What depends on the carried local's old value, through data or control: that is what varies. */
const struct shapes *trace_carried(struct unit *unit, const struct foreach *loop,
                                   const struct carried *carried);
/* The side effects among that, other than the local's own store. */
value_list traced_effects(const struct shapes *traced, const struct chain *chain);

/* Whether it is a minimum or a maximum; this also classifies its companions. */
bool classify_extreme(struct unit *unit, struct foreach *loop, struct carried *carried,
                      const struct chain *chain);
/* kept_stores.c. Marks the stores that no later iteration can overwrite, because the running sum
 * moves past them. */
#define KEPT_STORE "lockstep.kept"
/* It also marks those at a sum that an inner loop moves, which no test covers. */
#define STORE_AT_MOVING_SUM "lockstep.moving"
void mark_kept_stores(struct unit *unit, const struct foreach *loop, const struct chain *chain);
/* contests.c. Whether the one assigned value is taken only on one outcome of the comparison, and
 * nothing else depends on that outcome. */
bool only_picks_candidate(const struct cfg *cfg, const struct chain *chain,
                          LLVMValueRef comparison);
/* lookalikes.c. Null if the chain is like no valid kind; otherwise, what to write so that it is
 * one. */
const char *looks_valid(struct arena *arena, const struct chain *chain);
const char *doubtful_extreme(struct arena *arena, const struct chain *chain);
/* Whether `value` survives conversion to the chain's type, given how the chain is extended. */
bool fits_chain(const struct chain *chain, LLVMValueRef value);
/* GCC does in a narrow type what it only converts to one. */
bool have_same_low_bits(LLVMValueRef a, LLVMValueRef b, unsigned bits, unsigned depth);
bool is_zero_extended(const struct chain *chain);
bool is_integer_extreme(LLVMValueRef inst, enum combiner *combiner);
LLVMValueRef blamed_in(const struct foreach *loop, const struct chain *chain);
void refuse_carried(struct unit *unit, const struct foreach *loop, const struct carried *carried,
                    const struct chain *chain);

#endif

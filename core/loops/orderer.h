/* What the files that order shared memory have found so far: see sharing.c. */
#ifndef LOCKSTEP_ORDERER_H
#define LOCKSTEP_ORDERER_H

#include "loops/invariants.h"

#define INDEX_TWICE                                                                                \
    "the index of this update branches and is computed twice; put it in a local first"

struct orderer {
    struct sharing *sharing;
    section_list sections;
    /* Each is a load and a store. They are rewritten last, since that outdates the shapes. */
    section_list free_updates;
    LLVMValueRef failure;
};

static inline bool is_threaded(const struct sharing *sharing) {
    return sharing->loop && is_parallel(sharing->loop);
}

/* Makes lanes take turns with the instructions, or with their loops too. */
void add_section(struct orderer *orderer, value_list members, bool with_loops);
/* Whether it is the load or the store of one of `free_updates`. */
bool is_free_update(const struct orderer *orderer, LLVMValueRef inst);
/* scratch.c. Adds the accesses that it has dealt with to `is_done`. */
void order_scratch_memory(struct orderer *orderer, struct map *is_done);
/* repeated_stores.c */
void order_repeated_stores(struct orderer *orderer);

#endif

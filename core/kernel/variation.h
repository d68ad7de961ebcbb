/* What may differ between the work-items of a group that are still going to a barrier. This is
 * coarser than shapes, which describe one gang, and it can ignore work-items that return. */
#ifndef LOCKSTEP_VARIATION_H
#define LOCKSTEP_VARIATION_H

#include "analysis/cfg.h"
#include "kernel/kernel.h"

struct variation {
    const struct cfg *cfg;
    struct map varying;
    /* By order. In a parted block, the work-items have gone different ways and not yet rejoined. */
    bool *leads_to_barrier, *is_parted;
    /* Some work-items may return while others go on to a barrier. */
    bool has_early_returns;
    /* They may reach different barriers, or one barrier in different iterations. */
    bool has_parted_barrier;
};

struct variation *analyse_variation(struct unit *unit, const struct kernel *kernel);

static inline bool varies(const struct variation *variation, LLVMValueRef value) {
    return map_get(&variation->varying, value);
}

/* By order: the blocks that can be reached from `starts`, or that can reach them, with `starts`
 * themselves. No path leads through `avoided`, which may be null. */
bool *find_reachable(struct arena *arena, const struct cfg *cfg, node_list starts, bool backwards,
                     const struct node *avoided);
node_list barrier_nodes(struct arena *arena, const struct cfg *cfg);

/* divergent.c. Where `node`, which leads to the barrier, follows a branch on which work-items may
 * part: the branch's other successor. Else null. */
struct node *way_round_barrier(const struct variation *variation, const struct node *node,
                               const struct node *barrier);
/* For each block, the first thing that those who go that way must not do while the others wait. */
value_list find_later_work(struct unit *unit, const struct cfg *cfg, struct node *skipping,
                           struct node *barrier);

#endif

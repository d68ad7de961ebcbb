/* The choice of gang for a foreach, from estimates of cost. */
#ifndef LOCKSTEP_PLAN_H
#define LOCKSTEP_PLAN_H

#include "widen/cost.h"

/* The most stack that the locals of a gang may take: where its size is free, and where it is not.
 */
enum { LARGEST_FRAME_BYTES = 1 << 18, LARGEST_FIXED_FRAME_BYTES = 1 << 21 };

struct plan {
    /* Whole steps run unmasked with the first gang, and the rest with the second. A long body is
     * compiled only once, for the second. */
    struct gang whole, rest;
    bool has_whole_steps;
    /* For the body that refills its lanes. */
    struct gang refilled;
    enum layout layout;
    /* For the report. */
    const char *reason;
    /* The other steps are cut where they would cross an edge. */
    bool stops_at_edges;
    /* The other steps have a copy with no mask, for when they are full. */
    bool has_full_rest;
    /* A row's last step overlaps the one before it, if the loop's test allows that. */
    bool overlaps_last_step;
    /* The weighted cost of one iteration. */
    uint64_t cost;
};

static inline unsigned step_width(const struct plan *plan) {
    return plan->whole.lanes * (plan->layout == ROWS_IN_LINE ? plan->whole.rows : 1);
}
static inline unsigned step_height(const struct plan *plan) {
    return plan->layout == ROWS_AS_TILE ? plan->whole.rows : 1;
}

/* `fixed_lanes` is 0 if the choice is free. */
struct plan plan_foreach(struct unit *unit, const struct foreach *loop, unsigned fixed_lanes);
/* The size of a gang that the source can see. */
unsigned visible_gang_size(const struct unit *unit);
/* Reports locals that a gang of this size cannot hold. */
bool check_frame(const struct shapes *shapes, unsigned lanes, LLVMValueRef blamed);

#endif

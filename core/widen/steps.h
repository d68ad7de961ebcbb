/* One run of a foreach, as the code that is being built sees it. */
#ifndef LOCKSTEP_STEPS_H
#define LOCKSTEP_STEPS_H

#include "widen/merge.h"
#include "widen/plan.h"

struct run {
    struct workshop *workshop;
    struct unit *unit;
    const struct foreach *loop;
    struct plan plan;
    unsigned fixed_lanes;
    bool fixes_all_loops;
    /* For the body's parameters. The indices and the carried locals' copies are filled in later. */
    struct wide *arguments;
};

/* A part of the rectangle, as i64 distances from its corner. It is not empty. */
struct area {
    LLVMValueRef left, right, top, bottom;
};

/* Pointers to the carried locals themselves. */
struct state cells_of(const struct run *run);
/* Runs the iterations in lanes, and returns what they leave in their carried locals. */
struct state run_in_lanes(const struct run *run, struct area area);
/* Calls `body` for one iteration after another, with `carried` as the pointers to its locals. */
void run_one_by_one(const struct run *run, struct area area, LLVMValueRef body,
                    struct state carried, bool passes_mask);
/* threads.c */
struct state run_in_threads(const struct run *run, struct area area);

#endif

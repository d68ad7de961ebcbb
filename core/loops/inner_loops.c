/* Unroll short inner loops and hoist invariants while the body is still scalar. That turns small
 * local arrays into values, and shows the groups in accesses like "pixel[4 * i + c]".
 * It must wait until the body is ready for lanes, since an unrolled store is no longer one
 * statement. LLVM's passes see one lane, so they may not run where lanes share memory on purpose,
 * or where the source can tell at which point they rejoin. */
#include "loops/foreach.h"
#include "normalise/normalise.h"

bool may_optimise_inner_loops(const struct foreach *loop) {
    /* LLVM's analysis of each loop looks at all those before it. */
    enum { MOST_LOOPS = 64 };
    if (!runs_in_unobserved_lanes(loop) || loop->lanes_meet_in_inner_loops) return false;
    unsigned count = count_loops(loop->body);
    return (count || loop->has_scopes) && count <= MOST_LOOPS;
}

void optimise_inner_loops(struct unit *unit, const struct foreach *loop) {
    if (!may_optimise_inner_loops(loop)) return;
    run_function_passes(unit, loop->body,
                        "loop(loop-unroll-full),loop-mssa(licm<allowspeculation>),instsimplify");
    tidy_function(unit, loop->body);
}

/* A bundle is the work-items that one GPU thread runs side by side. A group of threads then does
 * the work of several groups: docs/kernel-internals.md says how, and why that is faster. */
#ifndef LOCKSTEP_BUNDLE_H
#define LOCKSTEP_BUNDLE_H

#include "analysis/cfg.h"
#include "kernel/kernel.h"

/* A set of axes has bit 0 for x, and bit 1 for y. */
enum { ALONG_X = 1, ALONG_Y = 2 };

enum {
    /* In bytes. */
    WIDEST_ACCESS = 16,
    /* In instructions, for one member. */
    LARGEST_UNROLLED_BODY = 1200,
};

/* What a bundle does at a branch on which its members may disagree. */
struct fork {
    /* Null at a guard, where members that disagree all start again, each by itself. */
    struct node *join;
    /* The blocks before the join, which each member runs in turn. */
    node_list between;
};

struct bundle {
    const struct kernel *kernel;
    /* Of the body that members run side by side: the kernel's own, or its interior. */
    const struct cfg *cfg;
    /* The members along x and y. */
    unsigned size[2];
    /* Their global ids are consecutive. Otherwise they have one local id, in adjacent groups. */
    bool is_consecutive;
    /* Of that body's instructions. */
    struct map axes_of, fork_of;
    /* The blocks that lie between a fork and its join. */
    struct map in_turn;
    /* The accesses that are adjacent for members along y. */
    struct map along_columns;
    /* From the headers of the loops that walk along rows, to how many rounds become one. */
    struct map unrolled;
    /* By parameter: the power of two that it must be a multiple of, or 0. */
    unsigned *multiples;
    /* For each multiprocessor. With fewer, a smaller bundle or none is faster. */
    unsigned fewest_threads;
    /* Members read rows above and below their own. */
    bool is_window;
    const char *symbol;
};

/* The best first. None for a kernel that cannot be bundled, or would gain nothing. */
bundle_list plan_bundles(struct unit *unit, const struct kernel *kernel);
/* For when their kernels have been built. */
void delete_interior(bundle_list bundles);

static inline unsigned member_count(const struct bundle *bundle) {
    return bundle->size[0] * bundle->size[1];
}

/* Those along which the members' values differ. */
static inline unsigned axes_of(const struct bundle *bundle, LLVMValueRef value) {
    return (unsigned)(uintptr_t)map_get(&bundle->axes_of, value);
}

/* A copy that is right where its assumptions hold. They are calls, before all that has an effect.
 */
LLVMValueRef build_interior(struct unit *unit, LLVMValueRef original);
enum assumption { NO_ASSUMPTION, HOLDS_AT_CORNERS, HOLDS_FOR_EACH, AGREES_AT_CORNERS };
enum assumption assumption_of(LLVMValueRef inst);

/* Fills in the axes and the forks. Returns false if some members could not keep in step. */
bool find_differences(struct unit *unit, struct bundle *bundle, unsigned axes);

/* A kernel whose work-items each run a bundle. Those past the end of the grid do nothing, so it may
 * have the original's grid. For a GPU it may have a smaller one: the original's numbers of groups
 * in x and y are then two more arguments, and the others are the multiples that the bundle says. */
struct kernel build_bundled_kernel(struct unit *unit, const struct bundle *bundle, bool is_for_gpu);
void merge_accesses(struct unit *unit, const struct bundle *bundle, LLVMValueRef body,
                    bool is_for_gpu);

#endif

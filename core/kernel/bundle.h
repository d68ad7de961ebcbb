/* A bundle is the work-items that one GPU thread runs side by side. A group of threads then does
 * the work of several groups: docs/kernel-internals.md says how, and why that is faster. */
#ifndef LOCKSTEP_BUNDLE_H
#define LOCKSTEP_BUNDLE_H

#include "analysis/cfg.h"
#include "kernel/kernel.h"

/* A set of axes has bit 0 for x, and bit 1 for y. */
enum { ALONG_X = 1, ALONG_Y = 2 };

/* What a bundle does at a branch on which its members may disagree. */
struct fork {
    /* Null at a guard, where members that disagree all start again, one after another. */
    struct node *join;
    /* The blocks before the join, which each member runs in turn. */
    node_list between;
};

struct bundle {
    const struct kernel *kernel;
    const struct cfg *cfg;
    /* The members along x and y. */
    unsigned size[2];
    /* Their global ids are consecutive. Otherwise they have one local id, in adjacent groups. */
    bool is_consecutive;
    bool has_loop;
    /* Of the kernel's instructions. */
    struct map axes_of, fork_of;
    /* The blocks that lie between a fork and its join. */
    struct map in_turn;
    /* By parameter: the power of two that it must be a multiple of, or 0. */
    unsigned *multiples;
};

/* Null for a kernel that cannot be bundled, or would gain nothing. */
struct bundle *plan_bundle(struct unit *unit, const struct kernel *kernel);

/* Those along which the members' values differ. */
static inline unsigned axes_of(const struct bundle *bundle, LLVMValueRef value) {
    return (unsigned)(uintptr_t)map_get(&bundle->axes_of, value);
}

/* Fills in the axes and the forks. Returns false if some members could not keep in step. */
bool find_differences(struct unit *unit, struct bundle *bundle, unsigned axes);
/* Whether the value grows by a constant from each consecutive member to the next along x. */
bool has_stride(const struct unit *unit, const struct bundle *bundle, LLVMValueRef value,
                int64_t *stride);

/* A kernel whose work-items each run a bundle. Those past the end of the grid do nothing, so it may
 * have the original's grid. With `takes_counts` it may have a smaller one: the original's numbers
 * of groups in x and y are then two more arguments. */
struct kernel build_bundled_kernel(struct unit *unit, const struct bundle *bundle,
                                   bool takes_counts);

#endif

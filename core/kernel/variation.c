#include "kernel/variation.h"
#include "analysis/effects.h"

struct analysis {
    struct arena *arena;
    struct variation *result;
    value_list pending;
};

bool *find_reachable(struct arena *arena, const struct cfg *cfg, node_list starts, bool backwards,
                     const struct node *avoided) {
    bool *found = new_array(arena, bool, cfg->nodes.count);
    node_list pending = {0};
    for_each (start, starts) push(arena, pending, *start);
    while (pending.count) {
        struct node *node = pending.at[--pending.count];
        if (node == avoided || found[node->order]) continue;
        found[node->order] = true;
        node_list neighbours = backwards ? node->predecessors : node->successors;
        for_each (next, neighbours) push(arena, pending, *next);
    }
    return found;
}

node_list barrier_nodes(struct arena *arena, const struct cfg *cfg) {
    node_list barriers = {0};
    for_each (node, cfg->nodes)
        if (is_barrier_block((*node)->block)) push(arena, barriers, *node);
    return barriers;
}

static void mark(struct analysis *analysis, LLVMValueRef inst) {
    if (map_add(&analysis->result->varying, inst)) push(analysis->arena, analysis->pending, inst);
}

/* A plain load from one address gives all the same value: a write beside it would be a race. */
static bool varies_by_itself(LLVMValueRef inst) {
    enum builtin builtin = builtin_of(inst);
    if (builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_LOCAL_ID ||
        builtin_traits[builtin].observes_lanes)
        return true;
    if (builtin || LLVMIsAPHINode(inst) || LLVMIsATerminatorInst(inst)) return false;
    return !can_speculate(inst) && !is_trapping_division(inst) && !is_plain_access(inst);
}

/* Follows the ways out of a branch, the earliest block first, until only one is left. */
static void part_ways(struct analysis *analysis, const struct node *branch) {
    struct variation *result = analysis->result;
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    node_list open = {0};
    for (const struct node *node = branch;;) {
        for_each (next, node->successors) {
            if (!result->leads_to_barrier[(*next)->order])
                result->has_early_returns = true;
            else if (map_add(&seen, *next))
                push(&scratch, open, *next);
        }
        if (open.count <= 1) break;
        struct node **earliest = open.at;
        for_each (candidate, open)
            if ((*candidate)->order < (*earliest)->order) earliest = candidate;
        node = *earliest;
        *earliest = open.at[--open.count];
        result->is_parted[node->order] = true;
        result->has_parted_barrier |= is_barrier_block(node->block);
        for_each_in_block (inst, node->block) mark(analysis, inst);
    }
    if (open.count && seen.count > 1)
        for_each_phi (phi, open.at[0]->block) mark(analysis, phi);
    arena_free(&scratch);
}

struct variation *analyse_variation(struct unit *unit, const struct kernel *kernel) {
    struct arena *arena = unit->arena;
    const struct cfg *cfg = analyse_cfg(arena, kernel->body);
    struct variation *result = new_array(arena, struct variation, 1);
    *result = (struct variation){
        .cfg = cfg,
        .varying = {.arena = arena},
        .leads_to_barrier = find_reachable(arena, cfg, barrier_nodes(arena, cfg), true, NULL),
        .is_parted = new_array(arena, bool, cfg->nodes.count)};
    struct analysis analysis = {arena, result, {0}};
    struct map is_shared = {.arena = arena};
    for_each (local, kernel->shared) map_add(&is_shared, *local);
    for_each_instruction (inst, kernel->body)
        if (varies_by_itself(inst) && !map_get(&is_shared, inst)) mark(&analysis, inst);

    while (analysis.pending.count) {
        LLVMValueRef inst = analysis.pending.at[--analysis.pending.count];
        for_each_user (user, inst) mark(&analysis, user);
        const struct node *node = node_of(cfg, inst);
        /* What a branch in a parted block parts is within what is parted already. */
        if (node && LLVMIsATerminatorInst(inst) && result->leads_to_barrier[node->order] &&
            !result->is_parted[node->order])
            part_ways(&analysis, node);
    }
    return result;
}

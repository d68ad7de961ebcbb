/* Finds the axes along which each value differs within a bundle. A value is computed once for each
 * place on its axes, which is all there is to shared loads and to register blocking. */
#include "analysis/effects.h"
#include "bundle/bundle.h"
#include "kernel/variation.h"

enum { DEEPEST_EXPRESSION = 8 };

struct search {
    struct unit *unit;
    struct bundle *bundle;
    unsigned all_axes;
    /* By order: whether a work-item may have done something that must not be done twice. */
    bool *has_acted;
    bool is_changed;
};

static void add_axes(struct search *search, LLVMValueRef value, unsigned axes) {
    unsigned known = axes_of(search->bundle, value);
    if (!(axes & ~known)) return;
    map_set(&search->bundle->axes_of, value, (void *)(uintptr_t)(known | axes));
    search->is_changed = true;
}

/* Those of all that is stored through the pointer. Groups that would fill a __groupshared variable
 * alike need only one copy of it. */
static unsigned axes_of_contents(const struct search *search, LLVMValueRef pointer) {
    unsigned axes = 0;
    for_each_user (user, pointer) {
        if (opcode_of(user) == LLVMGetElementPtr)
            axes |= axes_of_contents(search, user);
        else if (LLVMIsAStoreInst(user) && operand(user, 0) != pointer)
            axes |= axes_of(search->bundle, user);
        else if (!LLVMIsALoadInst(user))
            return search->all_axes;
    }
    return axes;
}

static unsigned own_axes(const struct search *search, LLVMValueRef inst) {
    enum builtin builtin = builtin_of(inst);
    if (builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_GROUP_ID)
        return 1u << LLVMConstIntGetZExtValue(operand(inst, 0)) & search->all_axes;
    if (LLVMIsAAllocaInst(inst)) return axes_of_contents(search, inst);
    /* One plain store stands for several of the same value to the same place. */
    return !builtin && has_side_effects(inst) && !LLVMIsAStoreInst(inst) ? search->all_axes : 0;
}

/* Neighbours disagree on such a test only at a few edges. */
static bool is_bounds_test(const struct bundle *bundle, LLVMValueRef value, unsigned depth) {
    enum builtin builtin = builtin_of(value);
    if (!axes_of(bundle, value) || builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_GROUP_ID)
        return true;
    switch (opcode_of(value)) {
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMSelect:
        if (LLVMTypeOf(value) != LLVMInt1TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value))))
            return false;
        break;
    case LLVMICmp:
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMSExt:
    case LLVMZExt: break;
    default: return false;
    }
    for (unsigned i = 0; i < operand_count(value); i++)
        if (depth > DEEPEST_EXPRESSION || !is_bounds_test(bundle, operand(value, i), depth + 1))
            return false;
    return true;
}

/* Follows the ways out of the branch, the earliest block first, until only one is left. Loops are
 * not worth running in turn, and barriers cannot be. */
static bool find_join(struct search *search, const struct node *branch, struct fork *fork) {
    const node_list *nodes = &search->bundle->cfg->nodes;
    bool *is_reached = new_array(search->unit->arena, bool, nodes->count);
    unsigned open = 0;
    for (const struct node *node = branch;;) {
        for_each (next, node->successors) {
            if (is_back_edge(node, *next)) return false;
            open += !is_reached[(*next)->order];
            is_reached[(*next)->order] = true;
        }
        unsigned earliest = node->order + 1;
        while (!is_reached[earliest]) earliest++;
        node = fork->join = nodes->at[earliest];
        if (!--open) return true;
        if (!node->successors.count || is_barrier_block(node->block)) return false;
        map_add(&search->bundle->in_turn, node->block);
        push(search->unit->arena, fork->between, fork->join);
    }
}

/* All that members run in turn has the same axes. */
static void spread_over_fork(struct search *search, LLVMValueRef branch, const struct fork *fork) {
    unsigned axes = axes_of(search->bundle, branch);
    for_each_phi (phi, fork->join->block) {
        add_axes(search, phi, axes);
        add_axes(search, branch, axes_of(search->bundle, phi));
    }
    for_each (node, fork->between)
        for_each_in_block (inst, (*node)->block) {
            add_axes(search, inst, axes);
            add_axes(search, branch, axes_of(search->bundle, inst));
        }
}

static bool visit_branch(struct search *search, const struct node *node) {
    struct bundle *bundle = search->bundle;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !axes_of(bundle, LLVMGetCondition(branch)))
        return true;
    struct fork *fork = map_get(&bundle->fork_of, branch);
    if (!fork)
        map_set(&bundle->fork_of, branch, fork = new_array(search->unit->arena, struct fork, 1));
    if (!fork->join) {
        bool is_guard = has_free_threads(bundle->kernel) && !search->has_acted[node->order] &&
                        !node->loop && is_bounds_test(bundle, LLVMGetCondition(branch), 0);
        if (is_guard) return true;
        if (!find_join(search, node, fork)) return false;
        search->is_changed = true;
    }
    spread_over_fork(search, branch, fork);
    return true;
}

static bool *find_actions(struct unit *unit, const struct cfg *cfg) {
    node_list acting = {0};
    for_each_instruction (inst, cfg->function)
        if (has_side_effects(inst) && node_of(cfg, inst))
            push(unit->arena, acting, node_of(cfg, inst));
    return find_reachable(unit->arena, cfg, acting, false, NULL);
}

bool find_differences(struct unit *unit, struct bundle *bundle, unsigned axes) {
    struct search search = {unit, bundle, axes, find_actions(unit, bundle->cfg), true};
    while (search.is_changed) {
        search.is_changed = false;
        for_each (node, bundle->cfg->nodes) {
            for_each_in_block (inst, (*node)->block) {
                add_axes(&search, inst, own_axes(&search, inst));
                if (assumption_of(inst)) continue;
                for (unsigned i = 0; i < operand_count(inst); i++)
                    add_axes(&search, inst, axes_of(bundle, operand(inst, i)));
            }
            if (!visit_branch(&search, *node)) return false;
        }
    }
    return true;
}

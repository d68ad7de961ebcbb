/* Which masked blocks to jump over when no lane comes: those that would do harm, since their
 * uniform parts take no notice of the mask, and those that cost more than a test that may be
 * mispredicted. */
#include "widen/cost.h"

enum { COST_OF_GUARD = 14 };

static bool needs_a_lane(const struct widener *w, LLVMValueRef inst) {
    if (LLVMIsAPHINode(inst) || is_hint(inst) || can_speculate(inst)) return false;
    if (LLVMIsATerminatorInst(inst)) {
        const struct node *node = node_of(w->shapes->cfg, inst);
        return node->successors.count == 2 && !w->shapes->blocks[node->order].branch_diverges;
    }
    if (is_trapping_division(inst)) return is_scalar_shape(shape_of(w->shapes, inst));
    if (is_plain_access(inst)) return !is_cheap_when_off(w, inst);
    return builtin_of(inst) != BUILTIN_SCAN && builtin_of(inst) != BUILTIN_REDUCE;
}

enum likelihood likelihood_into(struct unit *unit, const struct node *node) {
    if (node->predecessors.count != 1 || node->dominator->successors.count != 2) return EITHER_WAY;
    enum likelihood first =
        likelihood_of(unit, LLVMGetBasicBlockTerminator(node->dominator->block));
    if (first == EITHER_WAY) return first;
    return (first == LIKELY) == (node->dominator->successors.at[0] == node) ? LIKELY : UNLIKELY;
}

static bool is_coherent(const struct node *node) {
    LLVMValueRef condition =
        node->dominator->successors.count == 2
            ? LLVMGetCondition(LLVMGetBasicBlockTerminator(node->dominator->block))
            : NULL;
    return LLVMIsAICmpInst(condition) && builtin_of(operand(condition, 0)) == BUILTIN_COHERENT;
}

bool wants_unmasked_way(const struct widener *w, const struct node *node) {
    enum { LARGEST_COPIED = 1000 };
    if (node->predecessors.count != 1 || !w->shapes->blocks[node->order].is_partial ||
        !is_coherent(node))
        return false;
    unsigned size = 0;
    bool needs_masks = false;
    for (unsigned order = node->order; order < node->subtree_end; order++)
        for_each_in_block (inst, w->shapes->cfg->nodes.at[order]->block) {
            if (++size > LARGEST_COPIED || LLVMIsAAllocaInst(inst) || LLVMIsAReturnInst(inst) ||
                is_foreach_call(inst))
                return false;
            needs_masks |= (may_read(inst) || has_side_effects(inst)) &&
                           !has_uniform_operands(w->shapes, inst);
        }
    return needs_masks;
}

const enum likelihood *choose_guards(const struct widener *w, bool **is_guarded) {
    const struct cfg *cfg = w->shapes->cfg;
    enum likelihood *likelihoods = new_array(w->arena, enum likelihood, cfg->nodes.count);
    unsigned *costs = new_array(w->arena, unsigned, cfg->nodes.count);
    bool *guarded = *is_guarded = new_array(w->arena, bool, cfg->nodes.count);
    for (unsigned order = cfg->nodes.count; order--;) {
        const struct node *node = cfg->nodes.at[order];
        likelihoods[order] = likelihood_into(w->unit, node);
        guarded[order] |= is_header(node);
        for_each_in_block (inst, node->block) {
            guarded[order] |= needs_a_lane(w, inst);
            costs[order] += cost_of(w->shapes, inst);
        }
        if (!node->parent) break;
        costs[node->parent->order] += costs[order];
        if (w->shapes->blocks[order].is_partial)
            guarded[order] |=
                costs[order] > COST_OF_GUARD || is_coherent(node) || likelihoods[order] == UNLIKELY;
        else if (node->always_follows)
            guarded[node->parent->order] |= guarded[order];
    }
    return likelihoods;
}

/* Makes the copy of a body that bundles run away from the edges. There no index is clamped, wraps
 * round or is out of bounds, so neighbours' accesses are adjacent, and many are the same. */
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "analysis/usual.h"
#include "bundle/assumptions.h"
#include "bundle/bundle.h"
#include "normalise/normalise.h"
#include "support/edit.h"
#include "support/flow.h"

/* Each round can make more values linear, as the inner half of a clamp does for the outer. */
enum { ROUNDS = 4, DEEPEST_NEST = 3, MOST_BOUNDS = 16, MOST_PASSED_STORES = 24 };

struct specialiser {
    struct assumptions assumptions;
    /* From instructions to what replaces them. */
    struct map decided;
    /* The arguments that indices are known to stay below. */
    struct map *sizes;
};

/* A wrong guess would leave a kernel with no interior, so a minor branch must test for an edge. */
enum evidence { STRONG, WEAK };

/* Makes the offsets within a window constants. Inner loops go first. */
static bool unroll_short_loops(struct unit *unit, LLVMValueRef body) {
    const struct cfg *cfg = analyse_cfg(unit->arena, body);
    uint64_t total = count_instructions(body);
    bool unrolls = false;
    for_each (loop, cfg->loops) {
        uint64_t added = innermost_length(cfg, *loop) * constant_rounds(cfg, *loop);
        if (!added || total + added > LARGEST_UNROLLED_BODY) continue;
        total += added;
        unrolls = true;
        hint_at_loop(unit, *loop, "llvm.loop.unroll.full", NULL);
    }
    if (!unrolls) return false;
    run_function_passes(unit, body, "loop(loop-unroll-full)");
    tidy_function(unit, body);
    return true;
}

static void decide(struct specialiser *specialiser, LLVMValueRef inst, LLVMValueRef value) {
    map_set(&specialiser->decided, inst, value);
}

static bool has_room(const struct specialiser *specialiser, LLVMValueRef inst) {
    return specialiser->assumptions.bounds.count < MOST_BOUNDS &&
           !map_get(&specialiser->decided, inst);
}

static bool is_edge(const struct specialiser *specialiser, struct linear limit, bool is_upper) {
    for_each (term, limit.sum)
        if (term->count && !(is_upper && map_get(specialiser->sizes, term->factors[0].value)))
            return false;
    return true;
}

/* One side must be an index, and the other a limit. */
static bool assume_for(struct specialiser *specialiser, LLVMValueRef inst, struct ordering order,
                       bool is_unsigned, enum evidence evidence) {
    struct assumptions *assumptions = &specialiser->assumptions;
    struct linear small, large;
    int64_t limit;
    if (!has_room(specialiser, inst) ||
        (is_const_int(order.large, &limit) && limit < SHORTEST_INTERIOR) ||
        !read_linear(assumptions, order.small, inst, &small) ||
        !read_linear(assumptions, order.large, inst, &large) || small.has_id == large.has_id ||
        (evidence == WEAK && !is_edge(specialiser, small.has_id ? large : small, small.has_id)))
        return false;
    for_each (term, large.sum)
        if (small.has_id && term->count == 1 && term->scale > 0)
            map_add(specialiser->sizes, term->factors[0].value);
    if (is_unsigned) assume_order(assumptions, (struct linear){0}, 0, small);
    assume_order(assumptions, small, order.is_strict, large);
    return true;
}

/* An index that differs from a small constant is above it, and below any other limit. */
static struct ordering order_of_unequal(const struct unit *unit, LLVMValueRef comparison) {
    bool is_limit_first = is_common_value(unit, operand(comparison, 0));
    LLVMValueRef index = operand(comparison, is_limit_first),
                 limit = operand(comparison, !is_limit_first);
    int64_t number;
    bool is_low = is_const_int(limit, &number) && number < SHORTEST_INTERIOR;
    return (struct ordering){is_low ? limit : index, is_low ? index : limit, true};
}

static void assume_outcomes(struct specialiser *specialiser, outcome_list outcomes,
                            enum evidence evidence) {
    struct unit *unit = specialiser->assumptions.unit;
    for_each (usual, outcomes) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(usual->comparison);
        bool is_order = predicate >= LLVMIntUGT;
        if (!is_order && (predicate == LLVMIntEQ) == usual->truth) continue;
        if (assume_for(specialiser, usual->comparison,
                       is_order ? read_ordering(usual->comparison, usual->truth)
                                : order_of_unequal(unit, usual->comparison),
                       is_order && predicate < LLVMIntSGT, evidence))
            decide(specialiser, usual->comparison, const_bool(unit, usual->truth));
    }
}

static void examine_extreme(struct specialiser *specialiser, LLVMValueRef call,
                            enum combiner combiner) {
    bool is_limit_first = is_common_value(specialiser->assumptions.unit, operand(call, 0));
    LLVMValueRef index = operand(call, is_limit_first), limit = operand(call, !is_limit_first);
    bool is_min = combiner == COMBINE_MIN || combiner == COMBINE_UNSIGNED_MIN;
    struct ordering order = {is_min ? index : limit, is_min ? limit : index, false};
    if (assume_for(specialiser, call, order, combiner >= COMBINE_UNSIGNED_MIN, STRONG))
        decide(specialiser, call, index);
}

/* Only for an id that has been moved by a few places: any other index may be many times the
 * modulus. */
static void examine_remainder(struct specialiser *specialiser, LLVMValueRef inst) {
    struct assumptions *assumptions = &specialiser->assumptions;
    struct linear index, modulus;
    if (!has_room(specialiser, inst) || !may_wrap_at_edge(inst) || builtin_of(operand(inst, 0)) ||
        !is_common_value(assumptions->unit, operand(inst, 1)) ||
        !read_linear(assumptions, operand(inst, 0), inst, &index) || !index.has_id ||
        !read_linear(assumptions, operand(inst, 1), inst, &modulus))
        return;
    struct linear unwrapped = {0};
    add_sum(assumptions->unit->arena, &unwrapped.sum, index.sum, 1);
    if (is_shifted_remainder(inst))
        add_sum(assumptions->unit->arena, &unwrapped.sum, modulus.sum, -1);
    unsigned variables = 0;
    for_each (term, unwrapped.sum) {
        if (term->count > 1 || (term->count && term->scale != 1)) return;
        variables += term->count && !LLVMIsAPHINode(term->factors[0].value);
    }
    if (variables > 1) return;
    assume_order(assumptions, (struct linear){0}, 0, index);
    assume_order(assumptions, (struct linear){0}, 0, unwrapped);
    assume_order(assumptions, unwrapped, 1, modulus);
    decide(specialiser, inst, build_unwrapped(assumptions->unit, inst));
}

/* An unsigned index may wrap round between two members. If it does not, it is linear in 64 bits. */
static void examine_extension(struct specialiser *specialiser, LLVMValueRef inst) {
    struct assumptions *assumptions = &specialiser->assumptions;
    bool is_unsigned = LLVMIsAZExtInst(inst);
    struct linear narrow;
    if (!has_room(specialiser, inst) || bits_of(inst) != 64 ||
        !read_linear(assumptions, operand(inst, 0), inst, &narrow) || !narrow.has_id ||
        !(is_unsigned || narrow.exact_up_to))
        return;
    if (!builtin_of(operand(inst, 0)))
        assume_within(assumptions, narrow.sum, is_unsigned ? UINT32_MAX : INT32_MAX);
    build_before(assumptions->unit, inst);
    decide(specialiser, inst, build_polynomial(assumptions->unit, narrow.sum, 0));
}

/* It is strong if one arm holds most of the kernel's accesses. */
static enum evidence weigh_branch(const struct cfg *cfg, const struct node *branch) {
    for_each (arm, branch->successors) {
        int balance = 0;
        for_each (node, cfg->nodes)
            for_each_in_block (inst, (*node)->block)
                if (may_read(inst) || has_side_effects(inst))
                    balance += dominates(*arm, *node) ? 1 : -1;
        if (balance > 0 && (*arm)->predecessors.count == 1) return STRONG;
    }
    return WEAK;
}

static void examine(struct specialiser *specialiser, LLVMValueRef inst) {
    struct unit *unit = specialiser->assumptions.unit;
    const struct cfg *cfg = specialiser->assumptions.cfg;
    enum combiner combiner;
    if (LLVMIsASelectInst(inst)) {
        bool varies[] = {!is_common_value(unit, operand(inst, 1)),
                         !is_common_value(unit, operand(inst, 2))};
        assume_outcomes(specialiser, usual_for_select(unit->arena, inst, varies), STRONG);
    } else if (LLVMIsABranchInst(inst) && LLVMIsConditional(inst)) {
        const struct node *node = node_of(cfg, inst);
        assume_outcomes(specialiser, usual_for_branch(unit->arena, cfg, node),
                        weigh_branch(cfg, node));
    } else if (LLVMIsAZExtInst(inst) || LLVMIsASExtInst(inst)) {
        examine_extension(specialiser, inst);
    } else if (opcode_of(inst) == LLVMSRem || opcode_of(inst) == LLVMURem) {
        examine_remainder(specialiser, inst);
    } else if (combiner_of(inst, &combiner) && combiner >= COMBINE_MIN) {
        examine_extreme(specialiser, inst, combiner);
    }
}

static bool decide_edge_tests(struct unit *unit, LLVMValueRef body, struct map *sizes) {
    struct specialiser specialiser = {begin_assumptions(unit, body), {.arena = unit->arena}, sizes};
    for_each (node, specialiser.assumptions.cfg->nodes)
        for_each_in_block (inst, (*node)->block) examine(&specialiser, inst);
    write_assumptions(&specialiser.assumptions);
    for_each_instruction (inst, body)
        if (map_get(&specialiser.decided, inst))
            LLVMReplaceAllUsesWith(inst, map_get(&specialiser.decided, inst));
    run_function_passes(unit, body, "instsimplify");
    tidy_function(unit, body);
    return specialiser.decided.count;
}

/* The nearest earlier load of the same record, if only plain accesses come between. */
static LLVMValueRef find_sibling(struct unit *unit, LLVMValueRef load, value_list *stores,
                                 int64_t *distance) {
    struct address_reader reader = {.unit = unit, .arena = unit->arena};
    struct address own = read_address(&reader, address_of(load));
    for (LLVMValueRef inst = load; (inst = LLVMGetPreviousInstruction(inst));) {
        if (!is_plain_access(inst)) {
            if (has_side_effects(inst)) break;
            continue;
        }
        bool is_same_record =
            constant_distance(read_address(&reader, address_of(inst)), own, distance);
        if (LLVMIsALoadInst(inst)) {
            if (is_same_record) return *distance ? inst : NULL;
        } else if (!is_same_record) {
            push(unit->arena, *stores, inst);
        } else if (*distance > -(int64_t)accessed_bytes(unit, load) &&
                   *distance < (int64_t)accessed_bytes(unit, inst)) {
            break;
        }
    }
    return NULL;
}

/* Where the channels of a pixel are read and written by turns, neither could be merged. */
static void bring_loads_together(struct unit *unit, LLVMValueRef body) {
    struct assumptions assumptions = begin_assumptions(unit, body);
    unsigned passed = 0;
    bool has_stored = false;
    for_each_instruction (inst, body) {
        has_stored |= LLVMIsAStoreInst(inst) != NULL;
        if (!has_stored || !LLVMIsALoadInst(inst) || !is_plain_access(inst)) continue;
        value_list stores = {0};
        int64_t distance = 0;
        LLVMValueRef sibling = find_sibling(unit, inst, &stores, &distance);
        bool can_move = sibling && stores.count && (passed += stores.count) <= MOST_PASSED_STORES;
        for_each (store, stores) can_move = can_move && assume_apart(&assumptions, *store, inst);
        if (!can_move) continue;
        move_before(unit, inst, LLVMGetNextInstruction(sibling));
        build_before(unit, inst);
        LLVMSetOperand(inst, 0, build_offset(unit, address_of(sibling), const_i64(unit, distance)));
    }
    tidy_function(unit, body);
}

LLVMValueRef build_interior(struct unit *unit, LLVMValueRef original) {
    LLVMValueRef body = clone_function(unit, original, NULL);
    for (unsigned depth = 0; depth < DEEPEST_NEST && unroll_short_loops(unit, body);) depth++;
    struct map sizes = {.arena = unit->arena};
    for (unsigned round = 0; round < ROUNDS && decide_edge_tests(unit, body, &sizes);) round++;
    share_strided_loops(unit, body);
    bring_loads_together(unit, body);
    return body;
}

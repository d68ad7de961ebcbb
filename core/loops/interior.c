/* Most tests of an index guard an edge: "i < n", "x > 0", a clamp, a wrap. They cost masks, and
 * turn plain loads into gathers, although nearly every step takes them the same way. So whole steps
 * get a copy of the body in which they are decided, and a scalar test of the step's first and last
 * index says whether that holds. The other steps take the body as it is. */
#include "analysis/usual.h"
#include "loops/test.h"
#include "normalise/normalise.h"
#include "support/edit.h"

/* Each round can make more values linear, as the inner half of a clamp does for the outer. */
enum { ROUNDS = 3, MOST_ASSUMPTIONS = 48 };

static const char EARLY[] = "lockstep.early";

struct decided {
    LLVMValueRef inst, value;
};

struct specialiser {
    struct sharing *sharing;
    struct test *test;
    /* Replaced once the shapes are no longer needed. */
    ARRAY_OF(struct decided) decided;
    struct map is_decided;
};

/* Whether one of the two is linear, and both can be bounded. */
static bool can_compare(struct specialiser *specialiser, LLVMValueRef inst, LLVMValueRef a,
                        LLVMValueRef b) {
    struct sharing *sharing = specialiser->sharing;
    /* A header sees its counter once more, past the limit. */
    if (is_header(node_of(sharing->shapes->cfg, inst))) return false;
    enum shape_kind first = shape_of(sharing->shapes, a).kind,
                    second = shape_of(sharing->shapes, b).kind;
    return MIN(first, second) == SHAPE_UNIFORM && MAX(first, second) <= SHAPE_MOSTLY_LINEAR &&
           first != second && specialiser->decided.count < MOST_ASSUMPTIONS &&
           !map_get(&specialiser->is_decided, inst) && has_interval(sharing, a) &&
           has_interval(sharing, b);
}

static void decide(struct specialiser *specialiser, LLVMValueRef inst, LLVMValueRef value) {
    map_add(&specialiser->is_decided, inst);
    push(specialiser->sharing->arena, specialiser->decided, {inst, value});
}

/* Assumes that `small` is below `large`, or at most equal to it. */
static bool assume_order(struct specialiser *specialiser, LLVMValueRef small, LLVMValueRef large,
                         bool is_strict, bool is_unsigned) {
    int64_t limit;
    if (is_const_int(large, &limit) && limit < SHORTEST_INTERIOR) return false;
    struct test *test = specialiser->test;
    resume_test(test, specialiser->sharing);
    struct interval a = exact_interval(test, small, is_unsigned),
                    b = exact_interval(test, large, is_unsigned);
    fail_if(test, less(test, b.low, binary(test, LLVMAdd, a.high, number(test, is_strict))));
    return true;
}

static void assume_comparison(struct specialiser *specialiser, LLVMValueRef comparison,
                              bool truth) {
    LLVMValueRef left = operand(comparison, 0), right = operand(comparison, 1);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (!can_compare(specialiser, comparison, left, right)) return;
    if (predicate >= LLVMIntUGT) {
        struct ordering ordering = read_ordering(comparison, truth);
        if (!assume_order(specialiser, ordering.small, ordering.large, ordering.is_strict,
                          predicate < LLVMIntSGT))
            return;
    } else {
        if ((predicate == LLVMIntEQ) == truth) return;
        struct test *test = specialiser->test;
        resume_test(test, specialiser->sharing);
        struct interval a = exact_interval(test, left, false),
                        b = exact_interval(test, right, false);
        fail_if(test, LLVMBuildNot(test->sharing->unit->builder,
                                   binary(test, LLVMOr, less(test, a.high, b.low),
                                          less(test, b.high, a.low)),
                                   ""));
    }
    decide(specialiser, comparison, const_bool(specialiser->sharing->unit, truth));
}

static void assume(struct specialiser *specialiser, outcome_list outcomes) {
    for_each (usual, outcomes) assume_comparison(specialiser, usual->comparison, usual->truth);
}

static void examine_select(struct specialiser *specialiser, LLVMValueRef select) {
    const struct shapes *shapes = specialiser->sharing->shapes;
    bool varies[] = {!is_uniform(shape_of(shapes, operand(select, 1))),
                     !is_uniform(shape_of(shapes, operand(select, 2)))};
    assume(specialiser, usual_for_select(shapes->arena, select, varies));
}

static void examine_extreme(struct specialiser *specialiser, LLVMValueRef call,
                            enum combiner combiner) {
    if (!can_compare(specialiser, call, operand(call, 0), operand(call, 1))) return;
    bool is_limit_first = is_uniform(shape_of(specialiser->sharing->shapes, operand(call, 0)));
    LLVMValueRef value = operand(call, is_limit_first), limit = operand(call, !is_limit_first);
    bool is_min = combiner == COMBINE_MIN || combiner == COMBINE_UNSIGNED_MIN;
    if (assume_order(specialiser, is_min ? value : limit, is_min ? limit : value, false,
                     combiner >= COMBINE_UNSIGNED_MIN))
        decide(specialiser, call, value);
}

/* As in "(x + 1) % w" and "(x + w - 1) % w". */
static void examine_remainder(struct specialiser *specialiser, LLVMValueRef inst) {
    LLVMValueRef value = operand(inst, 0), modulus = operand(inst, 1);
    struct test *test = specialiser->test;
    if (!is_invariant(specialiser->sharing, modulus) || !may_wrap_at_edge(inst) ||
        !can_compare(specialiser, inst, value, modulus))
        return;
    /* An index that is only taken modulo something small would never be inside. */
    if (value == body_parameter(specialiser->sharing->loop, BODY_X)) return;
    resume_test(test, specialiser->sharing);
    struct interval range = exact_interval(test, value, opcode_of(inst) == LLVMURem),
                    period = exact_interval(test, modulus, opcode_of(inst) == LLVMURem);
    LLVMValueRef start = is_shifted_remainder(inst) ? period.high : number(test, 0);
    fail_if(test, binary(test, LLVMOr, less(test, range.low, start),
                         less(test, binary(test, LLVMAdd, start, period.low),
                              binary(test, LLVMAdd, range.high, number(test, 1)))));
    decide(specialiser, inst, build_unwrapped(test->sharing->unit, inst));
}

/* An unsigned index may wrap round between two lanes. If it does not, it is linear in 64 bits. */
static void examine_extension(struct specialiser *specialiser, LLVMValueRef inst) {
    struct sharing *sharing = specialiser->sharing;
    LLVMValueRef narrow = operand(inst, 0);
    if (shape_of(sharing->shapes, inst).kind != SHAPE_MOSTLY_LINEAR ||
        shape_of(sharing->shapes, narrow).kind != SHAPE_LINEAR || bits_of(inst) != 64 ||
        !can_compare(specialiser, inst, narrow, LLVMConstNull(LLVMTypeOf(narrow))))
        return;
    resume_test(specialiser->test, sharing);
    exact_interval(specialiser->test, narrow, opcode_of(inst) == LLVMZExt);
    build_before(sharing->unit, inst);
    decide(specialiser, inst, build_in_64_bits(sharing, narrow));
}

static void examine_branch(struct specialiser *specialiser, const struct node *node) {
    const struct shapes *shapes = specialiser->sharing->shapes;
    if (shapes->blocks[node->order].branch_diverges)
        assume(specialiser, usual_for_branch(shapes->arena, shapes->cfg, node));
}

static void examine(struct specialiser *specialiser) {
    for_each (node, specialiser->sharing->shapes->cfg->nodes) {
        for_each_in_block (inst, (*node)->block) {
            enum combiner combiner;
            if (LLVMIsASelectInst(inst))
                examine_select(specialiser, inst);
            else if (LLVMIsAZExtInst(inst) || LLVMIsASExtInst(inst))
                examine_extension(specialiser, inst);
            else if (opcode_of(inst) == LLVMSRem || opcode_of(inst) == LLVMURem)
                examine_remainder(specialiser, inst);
            else if (combiner_of(inst, &combiner) && combiner >= COMBINE_MIN)
                examine_extreme(specialiser, inst, combiner);
        }
        examine_branch(specialiser, *node);
    }
}

/* The test may repeat what every iteration does before its first side effect. What comes to be done
 * by every iteration only once something is assumed does not count. */
static void mark_early_work(struct unit *unit, struct arena *arena, LLVMValueRef body,
                            unsigned kind) {
    const struct cfg *cfg = analyse_cfg(arena, body);
    for_each (node, cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            if (has_side_effects(inst)) return;
            if ((LLVMIsALoadInst(inst) || is_trapping_division(inst)) && always_runs(*node))
                set_flag_metadata(unit, inst, kind);
        }
}

struct draft {
    struct foreach inner;
    struct test test;
    struct arena arena;
};

static struct sharing *describe_draft(struct unit *unit, struct draft *draft) {
    struct sharing *sharing = new_array(&draft->arena, struct sharing, 1);
    *sharing = (struct sharing){unit,
                                &draft->arena,
                                analyse_body(unit, &draft->arena, &draft->inner, ONE_ROW),
                                &draft->inner,
                                .invariance = {.arena = &draft->arena},
                                .early_kind = metadata_kind(unit, EARLY)};
    return sharing;
}

static void start_draft(struct unit *unit, struct draft *draft, const struct foreach *loop) {
    *draft = (struct draft){.inner = *loop};
    mark_early_work(unit, &draft->arena, loop->body, metadata_kind(unit, EARLY));
    draft->inner.body = clone_function(unit, loop->body, NULL);
}

static void decide_edges(struct unit *unit, struct draft *draft) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct specialiser specialiser = {describe_draft(unit, draft), &draft->test,
                                          .is_decided = {.arena = &draft->arena}};
        if (draft->inner.flat_rows.exist) resume_test(&draft->test, specialiser.sharing);
        examine(&specialiser);
        if (!specialiser.decided.count) break;
        for_each (decided, specialiser.decided)
            LLVMReplaceAllUsesWith(decided->inst, decided->value);
        run_function_passes(unit, draft->inner.body, "instsimplify");
        tidy_function(unit, draft->inner.body);
    }
}

static bool finish_draft(struct unit *unit, struct draft *draft, struct foreach *loop,
                         bool is_wanted) {
    LLVMValueRef test = close_test(&draft->test);
    if (test && is_wanted) {
        loop->edge_test = test;
        loop->interior_body = draft->inner.body;
        loop->flat_rows = draft->inner.flat_rows;
        loop->keeps_to_blocks = draft->inner.keeps_to_blocks;
        loop->can_tile &= draft->inner.can_tile && !draft->test.needs_one_row;
        narrow_arithmetic(unit, &draft->inner);
    } else {
        LLVMDeleteFunction(draft->inner.body);
    }
    arena_free(&draft->arena);
    return loop->edge_test;
}

static bool specialise_blocks(struct unit *unit, struct foreach *loop) {
    if (!loop->unordered_body) return false;
    struct foreach source = *loop;
    if (!is_parallel(loop)) source.body = loop->unordered_body;
    struct draft draft;
    start_draft(unit, &draft, &source);
    const struct shapes *before = analyse_body(unit, &draft.arena, &source, ONE_ROW);
    bool is_wanted = keep_to_one_block(describe_draft(unit, &draft), &draft.test, loop->body);
    if (is_wanted) {
        tidy_function(unit, draft.inner.body);
        decide_edges(unit, &draft);
        is_wanted = order_block(describe_draft(unit, &draft), &draft.test, before);
    }
    return finish_draft(unit, &draft, loop, is_wanted);
}

void specialise_interior(struct unit *unit, struct foreach *loop) {
    if (!runs_in_unobserved_lanes(loop) || specialise_blocks(unit, loop)) return;
    struct draft draft;
    start_draft(unit, &draft, loop);
    if (keep_to_one_row(unit, &draft.inner)) tidy_function(unit, draft.inner.body);
    decide_edges(unit, &draft);
    finish_draft(unit, &draft, loop, true);
}

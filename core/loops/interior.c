/* Most tests of an index guard an edge: "i < n", "x > 0", a clamp, a wrap. They cost masks, and
 * turn plain loads into gathers, although nearly every step takes them the same way. So whole steps
 * get a copy of the body in which they are decided, and a scalar test of the step's first and last
 * index says whether that holds. The other steps take the body as it is. */
#include "analysis/usual.h"
#include "loops/test.h"
#include "normalise/normalise.h"
#include "support/edit.h"

/* Each round can make more values linear, as the inner half of a clamp does for the outer. */
enum { ROUNDS = 3, DEEPEST = 8, MOST_ASSUMPTIONS = 48, LARGEST_FACTOR = 1 << 12 };

/* Values of 64 bits are tested to lie within this many, so that no interval overflows. */
enum { TRUSTED_BITS = 40 };

struct decided {
    LLVMValueRef inst, value;
};

struct specialiser {
    struct sharing *sharing;
    struct test *test;
    /* Replaced once the shapes are no longer needed. */
    ARRAY_OF(struct decided) decided;
    struct map is_decided;
    bool needs_one_row;
};

static bool is_leaf(struct sharing *sharing, LLVMValueRef value) {
    struct induction counter;
    if (value == body_parameter(sharing->loop, BODY_X) || is_invariant(sharing, value)) return true;
    return is_bounded_counter(sharing, value, &counter) && counter.is_exact;
}

static bool is_small_factor(LLVMValueRef value) {
    int64_t factor;
    return is_const_int(value, &factor) && factor >= -LARGEST_FACTOR && factor <= LARGEST_FACTOR;
}

/* Only one product may stand above a leaf, which keeps the intervals far from 64 bits. */
static bool has_interval(struct sharing *sharing, LLVMValueRef value, bool may_multiply,
                         unsigned depth) {
    if (kind_of(value) != LLVMIntegerTypeKind || bits_of(value) > 64 || bits_of(value) < 32)
        return false;
    if (is_leaf(sharing, value)) return true;
    LLVMOpcode opcode = opcode_of(value);
    if (!depth) return false;
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return has_interval(sharing, operand(value, 0), may_multiply, depth - 1);
    if (opcode == LLVMMul) {
        if (!may_multiply ||
            (!is_small_factor(operand(value, 0)) && !is_small_factor(operand(value, 1))))
            return false;
        may_multiply = false;
    } else if (opcode != LLVMAdd && opcode != LLVMSub) {
        return false;
    }
    return has_interval(sharing, operand(value, 0), may_multiply, depth - 1) &&
           has_interval(sharing, operand(value, 1), may_multiply, depth - 1);
}

static void require_within(struct test *test, struct interval range, unsigned bits,
                           bool is_unsigned) {
    int64_t highest = (int64_t)((1ull << (MIN(bits, TRUSTED_BITS) - !is_unsigned)) - 1);
    fail_if(test, binary(test, LLVMOr,
                         less(test, range.low, number(test, is_unsigned ? 0 : -highest - 1)),
                         less(test, number(test, highest), range.high)));
}

static struct interval exact_interval(struct specialiser *specialiser, LLVMValueRef value,
                                      bool is_unsigned);

static struct interval leaf_interval(struct specialiser *specialiser, LLVMValueRef value) {
    struct test *test = specialiser->test;
    struct sharing *sharing = specialiser->sharing;
    struct induction counter;
    bool is_counter = LLVMIsAPHINode(value) && is_bounded_counter(sharing, value, &counter);
    specialiser->needs_one_row |=
        is_counter
            ? depends_on_row(sharing, counter.first) || depends_on_row(sharing, counter.limit)
            : value != body_parameter(sharing->loop, BODY_Y) && depends_on_row(sharing, value);
    struct interval range = range_of(test, (struct factor){value, false});
    if (is_counter) range = between(test, range.low, range.high);
    if (bits_of(value) == 64) require_within(test, range, 64, false);
    return range;
}

/* An interval that holds the value, or one that differs from it by wrapping round its type. */
static struct interval interval_of(struct specialiser *specialiser, LLVMValueRef value) {
    struct test *test = specialiser->test;
    if (is_leaf(specialiser->sharing, value)) return leaf_interval(specialiser, value);
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMTrunc) return interval_of(specialiser, operand(value, 0));
    if (LLVMIsACastInst(value))
        return exact_interval(specialiser, operand(value, 0), opcode == LLVMZExt);
    struct interval a = interval_of(specialiser, operand(value, 0)),
                    b = interval_of(specialiser, operand(value, 1));
    if (opcode == LLVMSub) b = (struct interval){b.high, b.low};
    LLVMValueRef low = binary(test, opcode, a.low, b.low),
                 high = binary(test, opcode, a.high, b.high);
    return opcode == LLVMMul ? between(test, low, high) : (struct interval){low, high};
}

static struct interval exact_interval(struct specialiser *specialiser, LLVMValueRef value,
                                      bool is_unsigned) {
    struct interval range = interval_of(specialiser, value);
    if (is_unsigned || !is_invariant(specialiser->sharing, value))
        require_within(specialiser->test, range, bits_of(value), is_unsigned);
    return range;
}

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
           !map_get(&specialiser->is_decided, inst) && has_interval(sharing, a, true, DEEPEST) &&
           has_interval(sharing, b, true, DEEPEST);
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
    struct interval a = exact_interval(specialiser, small, is_unsigned),
                    b = exact_interval(specialiser, large, is_unsigned);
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
        struct interval a = exact_interval(specialiser, left, false),
                        b = exact_interval(specialiser, right, false);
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
    struct interval range = exact_interval(specialiser, value, opcode_of(inst) == LLVMURem),
                    period = exact_interval(specialiser, modulus, opcode_of(inst) == LLVMURem);
    LLVMValueRef start = is_shifted_remainder(inst) ? period.high : number(test, 0);
    fail_if(test, binary(test, LLVMOr, less(test, range.low, start),
                         less(test, binary(test, LLVMAdd, start, period.low),
                              binary(test, LLVMAdd, range.high, number(test, 1)))));
    decide(specialiser, inst, build_unwrapped(test->sharing->unit, inst));
}

/* Mirrors interval_of. */
static LLVMValueRef build_in_64_bits(struct sharing *sharing, LLVMValueRef value) {
    struct unit *unit = sharing->unit;
    if (value == body_parameter(sharing->loop, BODY_X) ||
        value == body_parameter(sharing->loop, BODY_Y))
        return build_extended(unit, sharing->loop->flags,
                              value == body_parameter(sharing->loop, BODY_Y), value);
    if (is_leaf(sharing, value))
        return LLVMBuildSExtOrBitCast(unit->builder, value, int_type(unit, 64), "");
    LLVMValueRef first = build_in_64_bits(sharing, operand(value, 0));
    return LLVMIsACastInst(value)
               ? first
               : LLVMBuildBinOp(unit->builder, opcode_of(value), first,
                                build_in_64_bits(sharing, operand(value, 1)), "");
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
    exact_interval(specialiser, narrow, opcode_of(inst) == LLVMZExt);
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

void specialise_interior(struct unit *unit, struct foreach *loop) {
    if (!runs_in_unobserved_lanes(loop)) return;
    struct arena scratch = {0};
    struct foreach inner = *loop;
    struct test test = {0};
    unsigned kind = metadata_kind(unit, "lockstep.early");
    mark_early_work(unit, &scratch, loop->body, kind);
    inner.body = clone_function(unit, loop->body, NULL);
    bool has_rows = keep_to_one_row(unit, &inner, &loop->flat_rows);
    if (has_rows) tidy_function(unit, inner.body);
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct sharing *sharing = new_array(&scratch, struct sharing, 1);
        *sharing = (struct sharing){unit,
                                    &scratch,
                                    analyse_body(unit, &scratch, &inner, ONE_ROW),
                                    &inner,
                                    .invariance = {.arena = &scratch},
                                    .early_kind = kind};
        struct specialiser specialiser = {sharing, &test, .is_decided = {.arena = &scratch}};
        if (has_rows) resume_test(&test, sharing);
        examine(&specialiser);
        if (!specialiser.decided.count) break;
        for_each (decided, specialiser.decided)
            LLVMReplaceAllUsesWith(decided->inst, decided->value);
        loop->can_tile &= !specialiser.needs_one_row;
        run_function_passes(unit, inner.body, "instsimplify");
        tidy_function(unit, inner.body);
    }
    loop->edge_test = close_test(&test);
    if (loop->edge_test) {
        loop->interior_body = inner.body;
        narrow_arithmetic(unit, &inner);
    } else {
        LLVMDeleteFunction(inner.body);
    }
    arena_free(&scratch);
}

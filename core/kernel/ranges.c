/* Takes out of a piece what need not be done for each work-item. After `if (t < step)`, a reduction
 * then loops over `step` work-items with no mask, and not over the whole group. */
#include "analysis/effects.h"
#include "kernel/pieces.h"

enum {
    DEEPEST_EXPRESSION = 8,
    /* Each costs a walk over the piece. */
    MOST_CONDITIONS_TRIED = 32,
    /* Instructions that both outcomes of a decision may share. */
    MOST_COPIED = 60,
};

static bool is_id(LLVMValueRef value) {
    return LLVMIsAArgument(value) && parameter_number(value) < PIECE_ORIGIN;
}

static bool is_for_group(const struct unit *unit, LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value)) return !is_id(value);
    if (depth > DEEPEST_EXPRESSION || LLVMIsAPHINode(value) || builtin_of(value) ||
        opcode_of(value) == LLVMFreeze)
        return false;
    if (!can_speculate(value) && !is_argument_load(unit, value)) return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!is_for_group(unit, operand(value, i), depth + 1)) return false;
    return true;
}

LLVMValueRef build_for_group(const struct invocation *call, LLVMValueRef value) {
    if (LLVMIsAArgument(value)) return call->arguments[parameter_number(value)];
    if (!LLVMIsAInstruction(value)) return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, build_for_group(call, operand(value, i)));
    LLVMInsertIntoBuilder(call->unit->builder, copy);
    return copy;
}

void hoist_group_stores(const struct invocation *call) {
    struct arena scratch = {0};
    const struct cfg *cfg = analyse_cfg(&scratch, call->piece);
    for_each (node, cfg->nodes) {
        if (!always_runs(*node)) continue;
        for_each_in_block (inst, (*node)->block) {
            if (!group_store_offset(inst) || !is_for_group(call->unit, operand(inst, 0), 0))
                continue;
            build_for_group(call, inst);
            LLVMInstructionEraseFromParent(inst);
        }
    }
    arena_free(&scratch);
}

struct assumption {
    LLVMValueRef condition;
    bool truth;
    /* Holds too, or is null. */
    const struct assumption *further;
};

enum { UNKNOWN = -1 };

/* The parts of `a && b` or `a || b`, as SimplifyCFG writes them. `decisive` is the value of one
 * part that settles the whole. */
static bool is_connective(LLVMValueRef value, LLVMValueRef parts[2], bool *decisive) {
    LLVMOpcode opcode = opcode_of(value);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMSelect) return false;
    bool is_select = opcode == LLVMSelect;
    *decisive = is_select ? !LLVMIsNull(operand(value, 2)) : opcode == LLVMOr;
    parts[0] = operand(value, 0);
    parts[1] = operand(value, is_select && *decisive ? 2 : 1);
    return !is_select || !*decisive || operand(value, 1) == LLVMConstAllOnes(LLVMTypeOf(value));
}

static bool is_negation(LLVMValueRef value) {
    return opcode_of(value) == LLVMXor && operand(value, 1) == LLVMConstAllOnes(LLVMTypeOf(value));
}

static int truth_of(LLVMValueRef value, struct assumption assumption, unsigned depth) {
    for (const struct assumption *known = &assumption; known; known = known->further)
        if (value == known->condition) return known->truth;
    LLVMValueRef parts[2];
    bool decisive;
    if (depth > DEEPEST_EXPRESSION) return UNKNOWN;
    if (is_negation(value)) {
        int truth = truth_of(operand(value, 0), assumption, depth + 1);
        return truth == UNKNOWN ? UNKNOWN : !truth;
    }
    if (!is_connective(value, parts, &decisive)) return UNKNOWN;
    int first = truth_of(parts[0], assumption, depth + 1),
        second = truth_of(parts[1], assumption, depth + 1);
    return first == decisive || second == decisive ? decisive : first == second ? first : UNKNOWN;
}

static LLVMValueRef condition_of(LLVMBasicBlockRef block) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    return LLVMIsABranchInst(jump) && LLVMIsConditional(jump) ? LLVMGetCondition(jump) : NULL;
}

/* Among the instructions that can run under the assumption. */
static unsigned count_where(LLVMValueRef piece, struct assumption assumption,
                            bool (*counts)(LLVMValueRef inst)) {
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    block_list pending = {0};
    push(&scratch, pending, LLVMGetEntryBasicBlock(piece));
    unsigned count = 0;
    while (pending.count) {
        LLVMBasicBlockRef block = pending.at[--pending.count];
        if (!map_add(&seen, block)) continue;
        for_each_in_block (inst, block) count += counts(inst);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block), condition = condition_of(block);
        int truth = condition ? truth_of(condition, assumption, 0) : UNKNOWN;
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
            if (truth == UNKNOWN || (int)i != truth)
                push(&scratch, pending, LLVMGetSuccessor(jump, i));
    }
    arena_free(&scratch);
    return count;
}

static bool is_work(LLVMValueRef inst) {
    if (is_forgetting_fill(inst)) return false;
    return !LLVMIsATerminatorInst(inst) && !is_hint(inst) && has_side_effects(inst);
}

static bool is_group_store(LLVMValueRef inst) { return group_store_offset(inst); }

bool does_nothing(LLVMValueRef piece) {
    return !count_where(piece, (struct assumption){0}, is_work);
}

static bool is_anything(LLVMValueRef inst) { return inst; }

static bool is_worth_deciding(const struct invocation *call, LLVMBasicBlockRef block) {
    LLVMValueRef piece = call->piece;
    struct assumption none = {0}, yes = {condition_of(block), true, NULL},
                      no = {yes.condition, false, NULL};
    unsigned both = count_where(piece, yes, is_anything) + count_where(piece, no, is_anything);
    if (both > count_where(piece, none, is_anything) + MOST_COPIED) return false;
    /* The test for returned work-items puts all the rest under a mask. */
    if (call->cut->some_returned && block == LLVMGetEntryBasicBlock(piece)) return true;
    return MIN(count_where(piece, yes, is_group_store), count_where(piece, no, is_group_store)) <
           count_where(piece, none, is_group_store);
}

LLVMValueRef find_decision(const struct invocation *call) {
    unsigned tried = 0;
    for_each_block (block, call->piece) {
        LLVMValueRef condition = condition_of(block);
        if (!condition || LLVMIsConstant(condition) || !is_for_group(call->unit, condition, 0))
            continue;
        if (++tried > MOST_CONDITIONS_TRIED) break;
        if (is_worth_deciding(call, block)) return condition;
    }
    return NULL;
}

/* An id plus values of the group, as an exact integer. */
struct id_sum {
    unsigned axis;
    bool is_never_negative;
};

static bool is_id_sum(const struct unit *unit, LLVMValueRef value, struct id_sum *sum) {
    if (is_id(value)) {
        *sum = (struct id_sum){parameter_number(value), true};
        return sum->axis < PIECE_ITEM;
    }
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return bits_of(value) <= 64 && is_id_sum(unit, operand(value, 0), sum) &&
               (opcode == LLVMSExt || sum->is_never_negative);
    /* Sums of ints are exact in 64 bits. */
    if ((opcode != LLVMAdd && opcode != LLVMSub) || kind_of(value) != LLVMIntegerTypeKind ||
        bits_of(value) != 32 || !LLVMGetNSW(value))
        return false;
    unsigned side = opcode == LLVMAdd && is_for_group(unit, operand(value, 0), 0);
    if (!is_for_group(unit, operand(value, !side), 0) ||
        !is_id_sum(unit, operand(value, side), sum))
        return false;
    sum->is_never_negative &=
        operand(value, !side) == LLVMGetParam(function_of(value), PIECE_ORIGIN + sum->axis) &&
        opcode == LLVMAdd;
    return true;
}

/* The piece might never have computed it, so it may have overflowed. */
static LLVMValueRef build_wide(const struct invocation *call, LLVMValueRef value, bool is_signed) {
    LLVMValueRef frozen = LLVMBuildFreeze(call->unit->builder, build_for_group(call, value), "");
    return LLVMBuildIntCast2(call->unit->builder, frozen, int_type(call->unit, 64), is_signed, "");
}

/* What such a sum adds to its id. */
static LLVMValueRef build_addend(const struct invocation *call, LLVMValueRef sum) {
    if (LLVMIsAArgument(sum)) return const_i64(call->unit, 0);
    if (LLVMIsACastInst(sum)) return build_addend(call, operand(sum, 0));
    unsigned side = opcode_of(sum) == LLVMAdd && is_for_group(call->unit, operand(sum, 0), 0);
    LLVMValueRef rest = build_addend(call, operand(sum, side));
    return LLVMBuildBinOp(call->unit->builder, opcode_of(sum), rest,
                          build_wide(call, operand(sum, !side), true), "");
}

static unsigned ways_of(LLVMIntPredicate predicate) {
    switch (predicate) {
    case LLVMIntEQ: return EQUAL;
    case LLVMIntNE: return BELOW | ABOVE;
    case LLVMIntSLT:
    case LLVMIntULT: return BELOW;
    case LLVMIntSLE:
    case LLVMIntULE: return BELOW | EQUAL;
    case LLVMIntSGT:
    case LLVMIntUGT: return ABOVE;
    default: return ABOVE | EQUAL;
    }
}

unsigned comparison_ways(LLVMValueRef comparison, unsigned side) {
    unsigned ways = ways_of(LLVMGetICmpPredicate(comparison));
    return side ? (ways & EQUAL) | (ways & BELOW ? ABOVE : 0) | (ways & ABOVE ? BELOW : 0) : ways;
}

bool is_unsigned_comparison(LLVMValueRef comparison) {
    return LLVMGetICmpPredicate(comparison) >= LLVMIntUGT &&
           LLVMGetICmpPredicate(comparison) <= LLVMIntULE;
}

/* A comparison of an id with a value of the group. */
struct id_test {
    LLVMValueRef inst, sum, bound;
    unsigned axis;
    bool is_unsigned;
    /* Those in which it holds. */
    unsigned ways;
};
typedef ARRAY_OF(struct id_test) id_test_list;

static bool is_id_test(const struct unit *unit, LLVMValueRef inst, struct id_test *test) {
    if (!LLVMIsAICmpInst(inst) || kind_of(inst) != LLVMIntegerTypeKind) return false;
    struct id_sum sum;
    unsigned side = is_for_group(unit, operand(inst, 0), 0);
    if (!is_for_group(unit, operand(inst, !side), 0) || !is_id_sum(unit, operand(inst, side), &sum))
        return false;

    *test = (struct id_test){inst,     operand(inst, side),          operand(inst, !side),
                             sum.axis, is_unsigned_comparison(inst), comparison_ways(inst, side)};
    return !test->is_unsigned || sum.is_never_negative;
}

static unsigned ways_when(const struct id_test *test, bool truth) {
    return truth ? test->ways : test->ways ^ ANYWHERE;
}

/* Where the ids that compare in these ways begin or end, within the range. */
static LLVMValueRef build_edge(const struct invocation *call, const struct id_test *test,
                               unsigned ways, bool is_high, const struct item_range *range) {
    struct unit *unit = call->unit;
    LLVMBuilderRef builder = unit->builder;
    /* Far past any sum, but with room to subtract one. */
    const int64_t far = INT64_MAX / 4;
    LLVMValueRef edge = build_wide(call, test->bound, !test->is_unsigned);
    edge = build_combine(unit, test->is_unsigned ? COMBINE_UNSIGNED_MIN : COMBINE_MIN, edge,
                         const_i64(unit, far));
    edge = build_combine(unit, COMBINE_MAX, edge, const_i64(unit, -far));
    edge = LLVMBuildSub(builder, edge, build_addend(call, test->sum), "");
    edge = LLVMBuildAdd(builder, edge, const_i64(unit, (ways & EQUAL) ? is_high : !is_high), "");
    edge = build_combine(unit, COMBINE_MAX, edge,
                         LLVMBuildSExt(builder, range->low[test->axis], LLVMTypeOf(edge), ""));
    edge = build_combine(unit, COMBINE_MIN, edge,
                         LLVMBuildSExt(builder, range->high[test->axis], LLVMTypeOf(edge), ""));
    return LLVMBuildTrunc(builder, edge, int_type(unit, 32), "");
}

/* For a test on which all of the work depends. */
static bool narrow_by(const struct invocation *call, const struct id_test *test,
                      struct item_range *range) {
    bool busy_when = count_where(call->piece, (struct assumption){test->inst, true, NULL}, is_work);
    if (count_where(call->piece, (struct assumption){test->inst, !busy_when, NULL}, is_work))
        return false;
    unsigned ways = ways_when(test, busy_when);
    if (ways == (BELOW | ABOVE)) return false;
    if (!(ways & BELOW)) range->low[test->axis] = build_edge(call, test, ways, false, range);
    if (!(ways & ABOVE)) range->high[test->axis] = build_edge(call, test, ways, true, range);
    replace_instruction(test->inst, const_bool(call->unit, busy_when));
    return true;
}

/* For work that is left to the first few work-items by several tests, which must stay. */
static void narrow_by_all(const struct invocation *call, id_test_list tests,
                          struct item_range *range) {
    struct assumption *above_all = new_array(call->unit->arena, struct assumption, tests.count + 1);
    for (unsigned i = 0; i < tests.count; i++)
        above_all[i] =
            (struct assumption){tests.at[i].inst, tests.at[i].ways & ABOVE, &above_all[i + 1]};
    if (!tests.count || count_where(call->piece, *above_all, is_work)) return;
    LLVMValueRef high = range->low[0];
    for_each (test, tests)
        high = build_combine(
            call->unit, COMBINE_MAX, high,
            build_edge(call, test, ways_when(test, !(test->ways & ABOVE)), true, range));
    range->high[0] = high;
}

void narrow_range(const struct invocation *call, struct item_range *range) {
    id_test_list left = {0};
    unsigned tried = 0;
    bool is_changed = false;
    for_each_instruction (inst, call->piece) {
        struct id_test test;
        if (!is_id_test(call->unit, inst, &test) || ++tried > MOST_CONDITIONS_TRIED) continue;
        if (narrow_by(call, &test, range))
            is_changed = true;
        else if (test.axis == 0)
            push(call->unit->arena, left, test);
    }
    narrow_by_all(call, left, range);
    if (is_changed) simplify_piece(call->unit, call->piece);
}

/* Lets members go round `for (i = id; i < n; i += size)` together. They differ in their number of
 * rounds only in the one bundle that the limit cuts, and that one gives up. */
#include "analysis/induction.h"
#include "bundle/assumptions.h"
#include "bundle/bundle.h"
#include "normalise/normalise.h"
#include "support/edit.h"

struct strided_loop {
    const struct node *header;
    LLVMValueRef index;
    struct linear first, step, limit;
    bool is_strict;
};

static bool read_common(struct assumptions *assumptions, LLVMValueRef value, LLVMValueRef user,
                        struct linear *linear) {
    return is_common_value(assumptions->unit, value) &&
           read_linear(assumptions, value, user, linear);
}

/* The index itself, if a test of a wider limit has extended it. */
static LLVMValueRef tested_index(LLVMValueRef value) {
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) ? operand(value, 0) : value;
}

static bool read_strided_loop(struct assumptions *assumptions, const struct node *header,
                              struct strided_loop *loop) {
    if (header->successors.count != 2) return false;
    LLVMValueRef test = branch_condition(header), first, step;
    bool stays_if_true = loop_holds(header->loop, header->successors.at[0]);
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) < LLVMIntUGT ||
        stays_if_true == loop_holds(header->loop, header->successors.at[1]))
        return false;
    struct ordering order = read_ordering(test, stays_if_true);
    LLVMValueRef index = tested_index(order.small);
    *loop = (struct strided_loop){.header = header, .index = index, .is_strict = order.is_strict};
    return read_walk(assumptions->cfg, index, &first, &step) && block_of(index) == header->block &&
           opcode_of(operand(index, operand(index, 0) == first)) == LLVMAdd &&
           !LLVMIsConstant(step) && read_linear(assumptions, first, test, &loop->first) &&
           loop->first.has_id && !loop->first.has_counter &&
           read_common(assumptions, step, test, &loop->step) &&
           read_common(assumptions, order.large, test, &loop->limit);
}

/* Its parts are then exact in 32 bits, whatever their types, and the index cannot overflow. */
static LLVMValueRef build_part(struct assumptions *assumptions, struct linear part) {
    assume_within(assumptions, part.sum, INT32_MAX / 2);
    struct unit *unit = assumptions->unit;
    LLVMValueRef wide = build_at_start(assumptions, part.sum);
    return LLVMBuildFreeze(unit->builder,
                           LLVMBuildTrunc(unit->builder, wide, int_type(unit, 32), ""), "");
}

static LLVMValueRef build_rounds(struct assumptions *assumptions, const struct strided_loop *loop,
                                 LLVMValueRef step) {
    struct unit *unit = assumptions->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef first = build_part(assumptions, loop->first), one = const_i32(unit, 1);
    LLVMValueRef last = LLVMBuildSub(builder, build_part(assumptions, loop->limit),
                                     const_i32(unit, loop->is_strict), "");
    LLVMValueRef span = LLVMBuildAdd(builder, LLVMBuildSub(builder, last, first, ""), step, "");
    return build_agreed(
        unit, LLVMBuildUDiv(builder, build_combine(unit, COMBINE_MAX, span, const_i32(unit, 0)),
                            build_combine(unit, COMBINE_UNSIGNED_MAX, step, one), ""));
}

static void sign_extend_instead(struct unit *unit, LLVMValueRef extension) {
    build_before(unit, extension);
    LLVMReplaceAllUsesWith(
        extension, LLVMBuildSExt(unit->builder, operand(extension, 0), LLVMTypeOf(extension), ""));
}

/* The step is written as a multiple of the widest access, so that each round is as aligned. */
static void count_rounds(struct assumptions *assumptions, const struct strided_loop *loop) {
    struct unit *unit = assumptions->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef step = build_part(assumptions, loop->step),
                 widest = const_i32(unit, WIDEST_ACCESS);
    assume_order(assumptions, (struct linear){0}, 1, loop->step);
    build_assumption(unit, HOLDS_FOR_EACH,
                     LLVMBuildIsNull(builder, LLVMBuildURem(builder, step, widest, ""), ""));
    LLVMValueRef pieces = LLVMBuildUDiv(builder, step, widest, "");
    LLVMValueRef rounds = build_rounds(assumptions, loop, step), first = NULL;

    LLVMValueRef round = add_counter(unit, loop->header, loop->index, const_i32(unit, 1), false);
    for_each (source, loop->header->predecessors)
        if (!is_back_edge(*source, loop->header))
            first = incoming_from(loop->index, (*source)->block);
    build_before(unit, first_non_phi(loop->header->block));
    LLVMValueRef offset =
        LLVMBuildNSWMul(builder, LLVMBuildNSWMul(builder, round, pieces, ""), widest, "");
    offset = LLVMBuildSExtOrBitCast(builder, offset, LLVMTypeOf(first), "");
    LLVMValueRef index = LLVMBuildNSWAdd(builder, first, offset, "");
    value_list users = users_of(unit->arena, loop->index);
    for_each (user, users)
        if (LLVMIsAZExtInst(*user)) sign_extend_instead(unit, *user);
    LLVMReplaceAllUsesWith(loop->index, index);
    build_before(unit, LLVMGetBasicBlockTerminator(loop->header->block));
    bool stays_if_true = loop_holds(loop->header->loop, loop->header->successors.at[0]);
    LLVMSetCondition(
        LLVMGetBasicBlockTerminator(loop->header->block),
        LLVMBuildICmp(builder, stays_if_true ? LLVMIntSLT : LLVMIntSGE, round, rounds, ""));
}

void share_strided_loops(struct unit *unit, LLVMValueRef body) {
    struct assumptions assumptions = begin_assumptions(unit, body);
    for_each (each, assumptions.cfg->loops) {
        struct strided_loop loop;
        if (read_strided_loop(&assumptions, (*each)->header, &loop))
            count_rounds(&assumptions, &loop);
    }
    write_assumptions(&assumptions);
    tidy_function(unit, body);
}

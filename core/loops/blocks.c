/* Butterflies, sorting networks and trees take an index apart at a bit that is known only at run
 * time: "i & (half - 1)", "i >> level", "i ^ span". Within a block of indices that differ only
 * below that bit, each of those is uniform or linear. So a step that lies in one block gets a body
 * that computes them from its first index, and whose shared memory is ordered anew. */
#include "analysis/address.h"
#include "loops/test.h"
#include "support/edit.h"

#include <stdlib.h>

enum { LARGEST_BODY = 400, LONGEST_BLOCK = 1 << 30 };

/* An operation on a linear value and a uniform one. */
struct cut {
    LLVMValueRef inst, value, setting;
    /* The result follows the value, rather than being the same for a whole block. */
    bool is_linear;
};

static bool is_low_mask(LLVMValueRef mask) {
    LLVMOpcode opcode = opcode_of(mask);
    if (opcode == LLVMXor && operand(mask, 1) == LLVMConstAllOnes(LLVMTypeOf(mask)))
        return !is_low_mask(operand(mask, 0));
    if (LLVMIsACastInst(mask)) return is_low_mask(operand(mask, 0));
    return opcode != LLVMShl && !(opcode == LLVMSub && LLVMIsNull(operand(mask, 0)));
}

static bool is_only_compared(LLVMValueRef inst) {
    for_each_user (user, inst)
        if (!LLVMIsAICmpInst(user)) return false;
    return true;
}

/* A wrong guess about a mask only makes the test fail. */
static bool read_cut(const struct shapes *shapes, LLVMValueRef inst, struct cut *cut) {
    LLVMOpcode opcode = opcode_of(inst);
    bool commutes = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
    if (!commutes && opcode != LLVMAShr && opcode != LLVMLShr && !is_division(inst)) return false;
    bool is_right = commutes && is_uniform(shape_of(shapes, operand(inst, 0)));
    *cut = (struct cut){inst, operand(inst, is_right), operand(inst, !is_right), false};
    if (shape_of(shapes, cut->value).kind != SHAPE_LINEAR || LLVMIsConstant(cut->setting) ||
        !is_uniform(shape_of(shapes, cut->setting)))
        return false;
    cut->is_linear = opcode == LLVMAnd ? is_low_mask(cut->setting) && !is_only_compared(inst)
                                       : commutes || opcode == LLVMSRem || opcode == LLVMURem;
    return true;
}

/* A load that is mostly consecutive is cheap enough. */
static unsigned count_slow_accesses(const struct shapes *shapes) {
    unsigned count = 0;
    for_each_instruction (inst, shapes->cfg->function) {
        if (!is_plain_access(inst) || local_at(shapes, address_of(inst))) continue;
        struct shape shape = shape_of(shapes, address_of(inst));
        count += shape.kind == SHAPE_VARYING ||
                 (shape.kind == SHAPE_MOSTLY_LINEAR &&
                  (LLVMIsAStoreInst(inst) ||
                   llabs(shape.stride) != (int64_t)accessed_bytes(shapes->unit, inst)));
    }
    return count;
}

bool may_have_blocks(const struct shapes *shapes, const struct foreach *loop) {
    if (!runs_in_unobserved_lanes(loop) || shapes->cfg->loops.count ||
        !is_unused(body_parameter(loop, BODY_X1)) || count_instructions(loop->body) > LARGEST_BODY)
        return false;
    struct cut cut;
    for_each_instruction (inst, loop->body)
        if (read_cut(shapes, inst, &cut)) return count_slow_accesses(shapes);
    return false;
}

/* The lowest bit that must be the same throughout a block, with any of the bits above it. */
static LLVMValueRef fixed_bits(struct test *test, struct cut cut, LLVMValueRef setting) {
    LLVMOpcode opcode = opcode_of(cut.inst);
    if (opcode == LLVMAShr || opcode == LLVMLShr)
        return binary(test, LLVMShl, number(test, 1),
                      binary(test, LLVMAnd, setting, number(test, 63)));
    return opcode == LLVMAnd && cut.is_linear ? binary(test, LLVMXor, setting, number(test, -1))
                                              : setting;
}

/* Neither the value nor the result may be negative, so their difference cannot overflow. */
static void fail_across_blocks(struct test *test, struct cut cut) {
    struct unit *unit = test->sharing->unit;
    struct interval range = exact_interval(test, cut.value, false);
    LLVMValueRef setting = range_of(test, (struct factor){cut.setting, false}).low,
                 zero = number(test, 0), one = number(test, 1);
    fail_if(test, less(test, range.low, zero));
    if (opcode_of(cut.inst) != LLVMAnd) fail_if(test, less(test, setting, zero));
    if (is_division(cut.inst)) {
        LLVMValueRef place =
            binary(test, LLVMURem, range.low, build_combine(unit, COMBINE_MAX, setting, one));
        place = binary(test, LLVMAdd, place, binary(test, LLVMSub, range.high, range.low));
        fail_if(test, less(test, setting, binary(test, LLVMAdd, place, one)));
        return;
    }
    LLVMValueRef fixed =
        binary(test, LLVMOr, fixed_bits(test, cut, setting), number(test, LONGEST_BLOCK));
    LLVMValueRef length = binary(test, LLVMAnd, fixed, binary(test, LLVMSub, zero, fixed));
    fail_if(test, LLVMBuildICmp(unit->builder, LLVMIntUGE,
                                binary(test, LLVMXor, range.low, range.high), length, ""));
}

static LLVMValueRef build_from_first_index(struct sharing *sharing, struct cut cut) {
    LLVMBuilderRef builder = sharing->unit->builder;
    build_before(sharing->unit, cut.inst);
    LLVMValueRef first = build_at_index(sharing, cut.value, body_parameter(sharing->loop, BODY_X1)),
                 result = LLVMBuildBinOp(builder, opcode_of(cut.inst), first, cut.setting, "");
    return cut.is_linear
               ? LLVMBuildNSWAdd(builder, cut.value, LLVMBuildSub(builder, result, first, ""), "")
               : result;
}

static bool has_section(LLVMValueRef body) {
    for_each_instruction (inst, body)
        if (is_section_call(inst)) return true;
    return false;
}

bool keep_to_one_block(struct sharing *sharing, struct test *test, LLVMValueRef ordered_body) {
    /* Otherwise flat_rows.c does better, with one division for each row. */
    bool takes_divisions = has_section(ordered_body);
    value_list replaced = {0}, replacements = {0};
    for_each_instruction (inst, sharing->loop->body) {
        struct cut cut;
        if (!read_cut(sharing->shapes, inst, &cut) || (is_division(inst) && !takes_divisions) ||
            !has_interval(sharing, cut.value) || !is_invariant(sharing, cut.setting))
            continue;
        resume_test(test, sharing);
        fail_across_blocks(test, cut);
        push(sharing->arena, replaced, inst);
        push(sharing->arena, replacements, build_from_first_index(sharing, cut));
    }
    for (unsigned i = 0; i < replaced.count; i++)
        LLVMReplaceAllUsesWith(replaced.at[i], replacements.at[i]);
    sharing->loop->keeps_to_blocks = true;
    /* The test has looked at one row's settings. */
    sharing->loop->can_tile = false;
    return replaced.count;
}

static void fail_with(struct test *test, LLVMValueRef other) {
    if (!other) return;
    struct unit *unit = test->sharing->unit;
    unsigned count = LLVMCountParams(other);
    LLVMValueRef *arguments = new_array(unit->arena, LLVMValueRef, count);
    LLVMGetParams(test->function, arguments);
    LLVMValueRef call = build_call(unit, other, arguments, count);
    mark_for_inlining(unit, call);
    fail_if(test, call);
}

bool order_block(struct sharing *sharing, struct test *test, const struct shapes *before) {
    struct foreach *inner = sharing->loop;
    if (count_slow_accesses(sharing->shapes) >= count_slow_accesses(before)) return false;
    /* Threads need the order that holds for the whole loop, which this body has already. */
    if (is_parallel(inner)) return true;
    inner->distinct_pointers.count = inner->numbers.count = 0;
    inner->loop_test = inner->step_test = NULL;
    if (order_shared_memory(sharing->shapes, inner))
        run_function_passes(sharing->unit, inner->body, "sroa,adce,lcssa");
    resume_test(test, sharing);
    fail_with(test, inner->loop_test);
    fail_with(test, inner->step_test);
    return !inner->is_serial && !has_section(inner->body);
}

/* In "y = i / w, x = i % w", most steps lie within one row, where y is uniform and x is linear. So
 * whole steps are cut at each row's end, and their body is given the quotient. */
#include "analysis/effects.h"
#include "loops/foreach.h"
#include "support/edit.h"

/* A longer body gains less than it would lose by the masked steps at each row's end. */
enum { LARGEST_BODY = 200, SHORTEST_CONSTANT_ROW = 128 };

static bool is_given(const struct foreach *loop, LLVMValueRef value) {
    int number = parameter_number(value);
    return number >= BODY_CARRIED && is_uniform(loop->parameters[number].shape);
}

/* What is added to the index: a parameter, or zero. Null for any other dividend. */
static LLVMValueRef offset_of_index(const struct foreach *loop, LLVMValueRef dividend) {
    LLVMValueRef index = body_parameter(loop, BODY_X);
    if (dividend == index) return LLVMConstNull(LLVMTypeOf(index));
    if (opcode_of(dividend) != LLVMAdd || !LLVMGetNSW(dividend) || !has_operand(dividend, index))
        return NULL;
    LLVMValueRef other = operand(dividend, operand(dividend, 0) == index);
    return is_given(loop, other) ? other : NULL;
}

static struct row_term term_for(LLVMValueRef value) {
    return (struct row_term){LLVMIsConstant(value) ? value : NULL, parameter_number(value)};
}

static void replace_divisions(struct unit *unit, const struct foreach *loop, LLVMValueRef dividend,
                              LLVMValueRef length) {
    LLVMValueRef row = body_parameter(loop, BODY_X1);
    value_list users = users_of(unit->arena, dividend);
    for_each (user, users) {
        if (!is_division(*user) || operand(*user, 0) != dividend || operand(*user, 1) != length)
            continue;
        build_before(unit, *user);
        bool is_quotient = opcode_of(*user) == LLVMSDiv || opcode_of(*user) == LLVMUDiv;
        replace_instruction(
            *user, is_quotient ? row
                               : LLVMBuildNSWSub(unit->builder, dividend,
                                                 LLVMBuildMul(unit->builder, row, length, ""), ""));
    }
}

bool keep_to_one_row(struct unit *unit, struct foreach *inner) {
    if (!is_unused(body_parameter(inner, BODY_X1)) || count_loops(inner->body) ||
        count_instructions(inner->body) > LARGEST_BODY)
        return false;
    for_each_instruction (inst, inner->body) {
        if (!is_division(inst) || bits_of(inst) > 64) continue;
        LLVMValueRef offset = offset_of_index(inner, operand(inst, 0)), length = operand(inst, 1);
        int64_t constant;
        /* A power of two needs no division. */
        bool is_long = is_const_int(length, &constant) && constant >= SHORTEST_CONSTANT_ROW &&
                       constant & (constant - 1);
        if (!offset || !(is_long || is_given(inner, length))) continue;
        inner->flat_rows = (struct flat_rows){true, term_for(offset), term_for(length)};
        replace_divisions(unit, inner, operand(inst, 0), length);
        return true;
    }
    return false;
}

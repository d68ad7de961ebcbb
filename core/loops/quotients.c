/* A flat index that is taken apart and put together again, as in "p[(i / w - 1) * w + i % w]", is
 * linear after all. With the remainder written as a difference, the quotient cancels. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/edit.h"

static bool is_remainder(LLVMValueRef inst) {
    return opcode_of(inst) == LLVMSRem || opcode_of(inst) == LLVMURem;
}

static LLVMValueRef quotient_for(LLVMValueRef remainder) {
    LLVMOpcode wanted = opcode_of(remainder) == LLVMSRem ? LLVMSDiv : LLVMUDiv;
    if (LLVMIsConstant(operand(remainder, 0))) return NULL;
    for_each_user (user, operand(remainder, 0))
        if (opcode_of(user) == wanted && block_of(user) == block_of(remainder) &&
            operand(user, 0) == operand(remainder, 0) && operand(user, 1) == operand(remainder, 1))
            return user;
    return NULL;
}

/* C lets unsigned arithmetic wrap, but "i / w * w + i % w" cannot. */
static void mark_exact_sums(LLVMValueRef quotient, LLVMValueRef remainder) {
    for_each_user (product, quotient) {
        if (opcode_of(product) != LLVMMul || !has_operand(product, operand(quotient, 1))) continue;
        LLVMSetNUW(product, true);
        for_each_user (sum, product)
            if (opcode_of(sum) == LLVMAdd && has_operand(sum, remainder)) LLVMSetNUW(sum, true);
    }
}

static void write_as_difference(struct unit *unit, LLVMValueRef remainder, LLVMValueRef quotient) {
    bool is_signed = opcode_of(remainder) == LLVMSRem;
    if (!is_signed) mark_exact_sums(quotient, remainder);
    for (LLVMValueRef later = remainder; later; later = LLVMGetNextInstruction(later))
        if (later == quotient) {
            move_before(unit, quotient, remainder);
            break;
        }
    build_before(unit, remainder);
    LLVMValueRef whole = (is_signed ? LLVMBuildNSWMul : LLVMBuildNUWMul)(unit->builder, quotient,
                                                                         operand(remainder, 1), "");
    replace_instruction(remainder, (is_signed ? LLVMBuildNSWSub : LLVMBuildNUWSub)(
                                       unit->builder, operand(remainder, 0), whole, ""));
}

static bool is_linear_sum(const struct shapes *shapes, struct address address) {
    for_each (term, address.terms)
        for (unsigned i = 0; i < term->count; i++)
            if (shape_of(shapes, term->factors[i].value).kind >
                (term->count == 1 ? SHAPE_LINEAR : SHAPE_UNIFORM))
                return false;
    return is_scalar_shape(shape_of(shapes, address.base));
}

static void simplify_addresses(struct unit *unit, const struct foreach *loop) {
    struct arena scratch = {0};
    const struct shapes *shapes = analyse_body(unit, &scratch, loop, ONE_ROW);
    struct address_reader reader = {unit, &scratch, .is_lenient = false};
    for_each_instruction (inst, loop->body) {
        if (!is_plain_access(inst) || is_scalar_shape(shape_of(shapes, address_of(inst))) ||
            local_at(shapes, address_of(inst)))
            continue;
        struct address address = read_address(&reader, address_of(inst));
        if (!is_linear_sum(shapes, address)) continue;
        build_before(unit, inst);
        set_address(inst, build_offset(unit, address.base,
                                       build_polynomial(unit, address.terms, address.offset)));
    }
    arena_free(&scratch);
}

void cancel_quotients(struct unit *unit, const struct foreach *loop) {
    value_list remainders = {0};
    for_each_instruction (inst, loop->body)
        if (is_remainder(inst) && quotient_for(inst)) push(unit->arena, remainders, inst);
    if (!remainders.count) return;
    for_each (remainder, remainders)
        write_as_difference(unit, *remainder, quotient_for(*remainder));
    simplify_addresses(unit, loop);
    tidy_function(unit, loop->body);
}

static bool is_never_negative(const struct foreach *loop, LLVMValueRef value, unsigned depth) {
    int64_t constant;
    int number = parameter_number(value);
    if (number == BODY_X || number == BODY_Y)
        return loop->flags & (number == BODY_X ? FOREACH_X_SIGNED : FOREACH_Y_SIGNED) &&
               is_const_int(operand(loop->call, number == BODY_X ? BODY_X0 : BODY_Y0), &constant) &&
               constant >= 0;
    if (is_const_int(value, &constant)) return constant >= 0;
    LLVMOpcode opcode = opcode_of(value);
    return depth && LLVMIsAInstruction(value) &&
           (is_division(value) ||
            ((opcode == LLVMAdd || opcode == LLVMMul) && LLVMGetNSW(value))) &&
           is_never_negative(loop, operand(value, 0), depth - 1) &&
           is_never_negative(loop, operand(value, 1), depth - 1);
}

/* LLVM cannot see that a vector of indices has no negative lane, and would correct for one. */
void drop_signs_of_quotients(struct unit *unit, const struct foreach *loop) {
    enum { DEEPEST = 5 };
    for_each_instruction (inst, loop->body) {
        LLVMOpcode opcode = opcode_of(inst);
        if ((opcode != LLVMSDiv && opcode != LLVMSRem) || is_trapping_division(inst) ||
            !is_never_negative(loop, inst, DEEPEST))
            continue;
        build_before(unit, inst);
        replace_instruction(inst,
                            LLVMBuildBinOp(unit->builder, opcode == LLVMSDiv ? LLVMUDiv : LLVMURem,
                                           operand(inst, 0), operand(inst, 1), ""));
    }
}

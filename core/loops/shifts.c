/* "a[i << shift]" has a stride like any other. Written as a product, it can be tested. */
#include "loops/foreach.h"

enum { DEEPEST_SUM = 6 };

static bool keeps_linear(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMSExt ||
           opcode == LLVMZExt || opcode == LLVMTrunc;
}

static bool comes_from(LLVMValueRef value, LLVMValueRef index, unsigned depth) {
    for (unsigned i = 0; depth && keeps_linear(value) && i < operand_count(value); i++)
        if (comes_from(operand(value, i), index, depth - 1)) return true;
    return value == index;
}

static bool leads_to_address(LLVMValueRef value, unsigned depth) {
    for_each_user (user, value)
        if (LLVMIsAGetElementPtrInst(user) ||
            (depth && keeps_linear(user) && leads_to_address(user, depth - 1)))
            return true;
    return false;
}

void write_shifts_as_strides(struct unit *unit, const struct foreach *loop) {
    for_each_instruction (inst, loop->body) {
        if (opcode_of(inst) != LLVMShl || LLVMIsConstant(operand(inst, 1)) ||
            !comes_from(operand(inst, 0), body_parameter(loop, BODY_X), DEEPEST_SUM) ||
            !leads_to_address(inst, DEEPEST_SUM))
            continue;
        build_before(unit, inst);
        LLVMValueRef stride =
            LLVMBuildShl(unit->builder, const_int(LLVMTypeOf(inst), 1), operand(inst, 1), "");
        replace_instruction(inst, LLVMBuildMul(unit->builder, operand(inst, 0), stride, ""));
    }
}

/* LLVM writes a count under a mask as `n + (int)mask`. With mask registers, making that integer
 * is an instruction of its own, while an addition under the mask is just one. */
#include "lower/lower.h"

static bool is_widened_mask(LLVMValueRef value) {
    return (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) &&
           kind_of(value) == LLVMVectorTypeKind && bits_of(operand(value, 0)) == 1;
}

static void mask_count(struct unit *unit, LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    if (opcode != LLVMAdd && opcode != LLVMSub) return;
    bool is_first = opcode == LLVMAdd && is_widened_mask(operand(inst, 0));
    LLVMValueRef step = operand(inst, !is_first), count = operand(inst, is_first);
    /* A mask from outside a loop would hold on to one of the few mask registers. */
    if (!is_widened_mask(step) || block_of(step) != block_of(inst) || LLVMIsConstant(count)) return;
    build_before(unit, inst);
    LLVMValueRef stepped =
        LLVMBuildBinOp(unit->builder, opcode, count,
                       const_int(LLVMTypeOf(inst), LLVMIsAZExtInst(step) ? 1 : -1), "");
    replace_instruction(inst, LLVMBuildSelect(unit->builder, operand(step, 0), stepped, count, ""));
}

void mask_counts(struct unit *unit) {
    if (!unit->isa->has_mask_registers) return;
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) mask_count(unit, inst);
}

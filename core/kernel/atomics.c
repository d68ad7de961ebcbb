/* Atomics on memory that only one thread can reach. */
#include "kernel/kernel.h"
#include "support/edit.h"

LLVMValueRef updated_object(LLVMValueRef inst) {
    if (!LLVMIsAAtomicRMWInst(inst) && !LLVMIsAAtomicCmpXchgInst(inst)) return NULL;
    LLVMValueRef pointer = operand(inst, 0);
    while (opcode_of(pointer) == LLVMGetElementPtr || opcode_of(pointer) == LLVMAddrSpaceCast)
        pointer = operand(pointer, 0);
    return pointer;
}

/* LLVM's pass takes a whole function, so the update gets one to itself for a moment. */
void make_non_atomic(struct unit *unit, LLVMValueRef update) {
    LLVMValueRef operands[3];
    LLVMTypeRef types[3];
    unsigned count = operand_count(update);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(operands[i] = operand(update, i));
    LLVMValueRef function =
        add_function_like(unit, function_of(update), "update",
                          LLVMFunctionType(LLVMTypeOf(update), types, count, false));
    LLVMValueRef copy = LLVMInstructionClone(update);
    for (unsigned i = 0; i < count; i++) LLVMSetOperand(copy, i, LLVMGetParam(function, i));
    build_before(unit, update);
    replace_instruction(update, build_call(unit, function, operands, count));
    build_at_end(unit, append_block(unit, function, "entry"));
    LLVMInsertIntoBuilder(unit->builder, copy);
    LLVMBuildRet(unit->builder, copy);
    run_function_passes(unit, function, "lower-atomic");
    add_attribute(unit, function, "alwaysinline");
}

void lower_group_atomics(struct unit *unit) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (updated_object(inst) && LLVMIsAtomicSingleThread(inst)) make_non_atomic(unit, inst);
}

/* Small questions about a prepared body, and small changes to it. */
#include "kernel/kernel.h"
#include "support/edit.h"

uint64_t fixed_alloca_bytes(const struct unit *unit, LLVMValueRef local) {
    return LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(local)) *
           LLVMConstIntGetZExtValue(operand(local, 0));
}

bool has_locals_in_memory(const struct kernel *kernel) {
    unsigned count = 0;
    for_each_instruction (inst, kernel->body) count += opcode_of(inst) == LLVMAlloca;
    return count > kernel->shared.count;
}

bool is_argument_load(const struct unit *unit, LLVMValueRef value) {
    return LLVMIsALoadInst(value) && LLVMGetMetadata(value, metadata_kind(unit, "invariant.load"));
}

bool is_barrier_block(LLVMBasicBlockRef block) {
    return builtin_of(LLVMGetFirstInstruction(block)) == BUILTIN_BARRIER;
}

void isolate_barrier(struct unit *unit, LLVMValueRef barrier) {
    split_before(unit, LLVMGetNextInstruction(barrier));
    split_before(unit, barrier);
}

void remove_pins(const struct kernel *kernel) {
    for_each_instruction (inst, kernel->body)
        if (builtin_of(inst) == BUILTIN_GROUPSHARED_LOCAL) LLVMInstructionEraseFromParent(inst);
}

bool is_math_call(LLVMValueRef inst) {
    return LLVMIsACallInst(inst) && !builtin_of(inst) && is_floating(LLVMTypeOf(inst));
}

LLVMValueRef ask_position(struct unit *unit, enum builtin builtin, unsigned dimension) {
    return build_builtin(unit, builtin, int_type(unit, 32), VALUES(const_i32(unit, dimension)));
}

LLVMValueRef add_barrier(struct unit *unit) {
    return build_builtin(unit, BUILTIN_BARRIER, void_type(unit), NULL, 0);
}

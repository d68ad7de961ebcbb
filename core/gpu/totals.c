/* Combines atomic additions to one floating total, within a thread and then within its gang. */
#include "gpu/gpu.h"
#include "support/edit.h"

/* NVIDIA's driver and AMD's back end combine the additions of integers themselves. */
static bool adds_to_common_total(LLVMValueRef inst) {
    if (!LLVMIsAAtomicRMWInst(inst) || LLVMGetAtomicRMWBinOp(inst) != LLVMAtomicRMWBinOpFAdd ||
        !is_unused(inst) || LLVMGetVolatile(inst))
        return false;
    LLVMValueRef address = operand(inst, 0);
    for (; opcode_of(address) == LLVMGetElementPtr; address = operand(address, 0))
        for (unsigned i = 1; i < operand_count(address); i++)
            if (!LLVMIsConstant(operand(address, i))) return false;
    return LLVMIsAArgument(address);
}

/* A full gang makes one update, of its sum. */
static void combine_in_gang(struct unit *unit, const struct gpu_target *target,
                            LLVMValueRef update) {
    LLVMBasicBlockRef head = block_of(update);
    LLVMBasicBlockRef rest = split_before(unit, LLVMGetNextInstruction(update));
    LLVMBasicBlockRef updating = split_before(unit, update);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(unit, head);
    LLVMValueRef lane = target->build_lane(unit);
    LLVMBasicBlockRef full = LLVMInsertBasicBlockInContext(unit->context, updating, "full");
    LLVMValueRef present = target->build_present_lanes(unit), own = operand(update, 1);
    LLVMBuildCondBr(unit->builder,
                    LLVMBuildICmp(unit->builder, LLVMIntEQ, present, const_i32(unit, -1), ""), full,
                    updating);
    build_at_end(unit, full);
    LLVMValueRef total = reduce_full_gang(unit, target, lane, COMBINE_ADD, own);
    LLVMBuildCondBr(unit->builder, LLVMBuildIsNull(unit->builder, lane, ""), updating, rest);
    build_before(unit, update);
    LLVMValueRef added = LLVMBuildPhi(unit->builder, LLVMTypeOf(own), "");
    add_incoming(added, own, head);
    add_incoming(added, total, full);
    LLVMSetOperand(update, 1, added);
}

/* A bundle's members make their updates one straight after another. */
static bool merge_into_next(struct unit *unit, LLVMValueRef update) {
    LLVMValueRef next = LLVMGetNextInstruction(update);
    if (!adds_to_common_total(next) || operand(next, 0) != operand(update, 0) ||
        LLVMTypeOf(next) != LLVMTypeOf(update))
        return false;
    build_before(unit, next);
    LLVMSetOperand(next, 1, build_combine(unit, COMBINE_ADD, operand(update, 1), operand(next, 1)));
    LLVMInstructionEraseFromParent(update);
    return true;
}

void combine_atomics(struct unit *unit, const struct gpu_target *target) {
    value_list updates = {0};
    for_each_function (function, unit->module) {
        /* Only an entry's parameters are the same in all lanes. */
        if (!is_gpu_entry(target, function)) continue;
        for_each_instruction (inst, function)
            if (adds_to_common_total(inst)) push(unit->arena, updates, inst);
    }
    for_each (update, updates)
        if (!merge_into_next(unit, *update)) combine_in_gang(unit, target, *update);
}

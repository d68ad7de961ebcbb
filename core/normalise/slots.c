#include "normalise/slots.h"

value_list move_values_to_memory(struct unit *unit, LLVMValueRef function) {
    struct map is_old = {.arena = unit->arena};
    for_each_in_block (inst, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(inst)) map_add(&is_old, inst);
    run_function_passes(unit, function, "reg2mem");
    value_list slots = {0};
    for_each_in_block (inst, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(inst) && !map_get(&is_old, inst)) push(unit->arena, slots, inst);
    return slots;
}

static bool is_written_only_in(const struct cfg *cfg, LLVMValueRef slot, unsigned first,
                               unsigned end) {
    for_each_user (user, slot)
        if (LLVMIsAStoreInst(user) && !LLVMIsUndef(operand(user, 0)) &&
            (node_of(cfg, user)->order < first || node_of(cfg, user)->order >= end))
            return false;
    return true;
}

void forget_slots_written_in(struct unit *unit, const struct cfg *cfg, value_list slots,
                             unsigned first, unsigned end) {
    for_each (slot, slots)
        if (is_written_only_in(cfg, *slot, first, end))
            LLVMBuildStore(unit->builder, LLVMGetUndef(LLVMGetAllocatedType(*slot)), *slot);
}

/* A masked store of one known lane becomes a scalar store. LLVM 22 does the same, but on AVX-512 it
 * first folds a truncation into the store and then forgets it, and so writes too many bytes. */
#include "lower/lower.h"

/* The only lane that a constant mask has on, or -1. */
static int lone_lane(LLVMValueRef mask) {
    int found = -1;
    for (unsigned lane = 0; LLVMIsConstant(mask) && lane < lanes_of(mask); lane++) {
        LLVMValueRef bit = LLVMGetAggregateElement(mask, lane);
        if (bit && (LLVMIsNull(bit) || LLVMIsUndef(bit))) continue;
        if (!bit || found >= 0) return -1;
        found = (int)lane;
    }
    return found;
}

static void scalarise_store(struct unit *unit, LLVMValueRef store, unsigned lane) {
    build_before(unit, store);
    LLVMValueRef value = build_get_lane(unit, operand(store, 0), lane),
                 offset = const_i64(unit, (int64_t)(lane * size_of(unit, LLVMTypeOf(value))));
    LLVMSetAlignment(
        LLVMBuildStore(unit->builder, value, build_offset(unit, operand(store, 1), offset)), 1);
    LLVMInstructionEraseFromParent(store);
}

void scalarise_lone_stores(struct unit *unit) {
    if (!unit->isa->has_mask_registers) return;
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) {
            int lane =
                calls_intrinsic(inst, "llvm.masked.store") ? lone_lane(operand(inst, 2)) : -1;
            if (lane >= 0) scalarise_store(unit, inst, (unsigned)lane);
        }
}

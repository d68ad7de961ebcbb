/* Lowers the built-ins that concern one lane at a time, and narrows atomics to the device. */
#include "gpu/gpu.h"
#include "loops/foreach.h"

#include <string.h>

static LLVMValueRef build_position(struct unit *unit, const struct gpu_target *target,
                                   enum builtin builtin, LLVMValueRef dimension) {
    if (builtin != BUILTIN_GLOBAL_ID) {
        char letter = "xyz"[LLVMConstIntGetZExtValue(dimension)];
        return build_intrinsic(unit,
                               arena_printf(unit->arena, "%s%c", target->readers[builtin], letter),
                               NULL, 0, NULL, 0);
    }
    /* The runtime keeps every id within an int. */
    LLVMValueRef group = build_position(unit, target, BUILTIN_GROUP_ID, dimension);
    LLVMValueRef first = LLVMBuildNSWMul(
        unit->builder, group, build_position(unit, target, BUILTIN_LOCAL_SIZE, dimension), "");
    return LLVMBuildNSWAdd(unit->builder, first,
                           build_position(unit, target, BUILTIN_LOCAL_ID, dimension), "");
}

static LLVMValueRef dynamic_shared(struct unit *unit, const struct gpu_target *target) {
    static const char name[] = "__lockstep_dynamic_memory";
    LLVMValueRef memory = LLVMGetNamedGlobal(unit->module, name);
    if (!memory) {
        memory = LLVMAddGlobalInAddressSpace(unit->module, LLVMArrayType2(int_type(unit, 8), 0),
                                             name, target->shared_space);
        LLVMSetAlignment(memory, ARGUMENT_ALIGNMENT);
    }
    return LLVMConstAddrSpaceCast(memory, pointer_type(unit));
}

static LLVMValueRef lower(struct unit *unit, const struct gpu_target *target, LLVMValueRef call) {
    enum builtin builtin = builtin_of(call);
    switch (builtin) {
    case BUILTIN_LANE: return build_intrinsic(unit, target->readers[builtin], NULL, 0, NULL, 0);
    case BUILTIN_NEVER: return const_bool(unit, false);
    case BUILTIN_GANG_SIZE: return const_i32(unit, GPU_GANG);
    case BUILTIN_GLOBAL_ID:
    case BUILTIN_LOCAL_ID:
    case BUILTIN_GROUP_ID:
    case BUILTIN_LOCAL_SIZE:
    case BUILTIN_GROUP_COUNT: return build_position(unit, target, builtin, operand(call, 0));
    case BUILTIN_DYNAMIC_SHARED: return dynamic_shared(unit, target);
    case BUILTIN_BARRIER: return target->build_simple(unit, builtin, NULL);
    case BUILTIN_RSQRT:
    case BUILTIN_RCP: return target->build_simple(unit, builtin, operand(call, 0));
    /* The rest only say something of their operand. */
    default: return operand(call, 0);
    }
}

/* LLVM's NVPTX back end makes every atomicrmw relaxed, whatever it asks for. */
static void order_by_fences(struct unit *unit, LLVMValueRef update, unsigned scope) {
    LLVMAtomicOrdering asked = LLVMGetOrdering(update);
    if (asked == LLVMAtomicOrderingMonotonic) return;
    LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
    build_before(unit, update);
    if (asked != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(unit->builder, asked, scope, "");
    build_before(unit, LLVMGetNextInstruction(update));
    if (asked != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquire, scope, "");
}

void lower_gpu_builtins(struct unit *unit, const struct gpu_target *target) {
    unsigned scope =
        LLVMGetSyncScopeID(unit->context, target->device_scope, strlen(target->device_scope));
    for_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function)) serialise_foreach_loops(unit, function);
        for_each_instruction (inst, function) {
            if (LLVMIsAtomic(inst)) inst = limit_to_scope(inst, scope);
            if (LLVMIsAAtomicRMWInst(inst)) order_by_fences(unit, inst, scope);
            if (!builtin_of(inst)) continue;
            build_before(unit, inst);
            LLVMValueRef result = lower(unit, target, inst);
            if (!is_unused(inst)) LLVMReplaceAllUsesWith(inst, result);
            LLVMInstructionEraseFromParent(inst);
        }
    }
}

/* Lowers the built-ins that concern one lane at a time, and narrows atomics to the device. */
#include "gpu/gpu.h"
#include "loops/foreach.h"

static LLVMValueRef build_position(struct unit *unit, const struct gpu_target *target,
                                   enum builtin builtin, unsigned dimension) {
    if (builtin != BUILTIN_GLOBAL_ID) return target->build_position(unit, builtin, dimension);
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
    case BUILTIN_LANE: return target->build_lane(unit);
    case BUILTIN_NEVER: return const_bool(unit, false);
    case BUILTIN_GANG_SIZE: return const_i32(unit, KERNEL_GANG);
    case BUILTIN_GLOBAL_ID:
    case BUILTIN_LOCAL_ID:
    case BUILTIN_GROUP_ID:
    case BUILTIN_LOCAL_SIZE:
    case BUILTIN_GROUP_COUNT:
        return build_position(unit, target, builtin, LLVMConstIntGetZExtValue(operand(call, 0)));
    case BUILTIN_DYNAMIC_SHARED: return dynamic_shared(unit, target);
    case BUILTIN_BARRIER: target->build_barrier(unit); return NULL;
    /* Only the vote at a bundle's end is left, to which all lanes come. */
    case BUILTIN_BALLOT:
        return LLVMBuildZExt(unit->builder,
                             target->build_ballot(unit, const_i32(unit, -1), operand(call, 0)),
                             LLVMTypeOf(call), "");
    case BUILTIN_RSQRT: return target->build_rsqrt(unit, operand(call, 0));
    case BUILTIN_RCP: return target->build_rcp(unit, operand(call, 0));
    /* The rest only say something of their operand. */
    default: return operand(call, 0);
    }
}

void lower_gpu_builtins(struct unit *unit, const struct gpu_target *target) {
    unsigned scope = scope_named(unit, target->device_scope);
    for_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function)) serialise_foreach_loops(unit, function);
        for_each_instruction (inst, function) {
            if (LLVMIsAtomic(inst)) inst = limit_to_scope(inst, scope);
            if (!builtin_of(inst)) continue;
            build_before(unit, inst);
            LLVMValueRef result = lower(unit, target, inst);
            if (!is_unused(inst)) LLVMReplaceAllUsesWith(inst, result);
            LLVMInstructionEraseFromParent(inst);
        }
    }
}

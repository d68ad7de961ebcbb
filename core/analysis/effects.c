#include "analysis/effects.h"

_Static_assert(BUILTIN_COUNT <= 32, "a builtin_set has a bit for each");

/* LLVM's memory attribute has a read and a write bit for each kind of memory. */
enum { READ_BITS = 0x55555555, ANY_MEMORY = 0x7fffffff };

bool is_plain_access(LLVMValueRef inst) {
    return (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) && !LLVMGetVolatile(inst) &&
           LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic;
}

LLVMValueRef address_of(LLVMValueRef access) {
    return operand(access, LLVMIsAStoreInst(access) != NULL);
}

LLVMTypeRef accessed_type(LLVMValueRef access) {
    return LLVMTypeOf(LLVMIsAStoreInst(access) ? operand(access, 0) : access);
}

uint64_t accessed_bytes(const struct unit *unit, LLVMValueRef access) {
    return size_of(unit, accessed_type(access));
}

bool is_hint(LLVMValueRef inst) {
    enum builtin builtin = builtin_of(inst);
    return builtin == BUILTIN_UNIFORM_LOCAL || builtin == BUILTIN_VARYING_LOCAL ||
           calls_intrinsic(inst, "llvm.lifetime") || calls_intrinsic(inst, "llvm.assume") ||
           calls_intrinsic(inst, "llvm.experimental.noalias.scope.decl") ||
           calls_intrinsic(inst, "llvm.stackrestore");
}

static uint64_t memory_of_call(LLVMValueRef call) {
    if (is_hint(call) || calls_intrinsic(call, "llvm.prefetch")) return 0;
    enum builtin builtin = builtin_of(call);
    if (builtin) return builtin == BUILTIN_BARRIER ? ANY_MEMORY : 0;
    unsigned kind = attribute_kind("memory");
    LLVMAttributeRef memory = LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind);
    if (!memory && callee_of(call))
        memory = LLVMGetEnumAttributeAtIndex(callee_of(call), LLVMAttributeFunctionIndex, kind);
    return memory ? LLVMGetEnumAttributeValue(memory) : ANY_MEMORY;
}

static bool is_memory_instruction(LLVMOpcode opcode) {
    return opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMAtomicRMW ||
           opcode == LLVMAtomicCmpXchg || opcode == LLVMFence || opcode == LLVMVAArg;
}

bool may_read(LLVMValueRef inst) {
    if (LLVMIsACallInst(inst)) return memory_of_call(inst) & READ_BITS;
    return is_memory_instruction(opcode_of(inst)) && !LLVMIsAStoreInst(inst);
}

bool has_side_effects(LLVMValueRef inst) {
    if (LLVMIsACallInst(inst))
        return memory_of_call(inst) & ~(uint64_t)READ_BITS ||
               (callee_of(inst) && has_attribute(callee_of(inst), "noreturn"));
    return is_memory_instruction(opcode_of(inst)) &&
           !(LLVMIsALoadInst(inst) && is_plain_access(inst));
}

bool is_division(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

bool is_trapping_division(LLVMValueRef inst) {
    if (!is_division(inst)) return false;
    bool is_signed = opcode_of(inst) == LLVMSDiv || opcode_of(inst) == LLVMSRem;
    int64_t divisor;
    return !is_const_int(operand(inst, 1), &divisor) || divisor == 0 ||
           (is_signed && divisor == -1);
}

bool can_speculate(LLVMValueRef inst) {
    if (LLVMIsACallInst(inst))
        return callee_of(inst) && has_attribute(callee_of(inst), "speculatable") && !may_read(inst);
    return !is_memory_instruction(opcode_of(inst)) && !is_trapping_division(inst) &&
           !LLVMIsAAllocaInst(inst) && !LLVMIsAPHINode(inst) && !LLVMIsATerminatorInst(inst);
}

bool is_scalar_only(LLVMValueRef function) {
    return LLVMIsDeclaration(function) || string_attribute(function, "lockstep-section") ||
           (string_attribute(function, "lockstep-math") && has_attribute(function, "noinline"));
}

builtin_set builtins_reached(struct arena *arena, LLVMValueRef function) {
    builtin_set found = 0;
    struct map seen = {.arena = arena};
    value_list pending = {0};
    push(arena, pending, function);
    while (pending.count) {
        LLVMValueRef next = pending.at[--pending.count];
        for_each_instruction (inst, next) {
            LLVMValueRef callee = callee_of(inst);
            if (!callee || !map_add(&seen, callee)) continue;
            if (builtin_of(inst))
                found |= only(builtin_of(inst));
            else
                push(arena, pending, callee);
        }
    }
    return found;
}

builtin_set lane_observers(void) {
    builtin_set set = 0;
    for (enum builtin builtin = BUILTIN_NONE; builtin < BUILTIN_COUNT; builtin++)
        if (builtin_traits[builtin].observes_lanes) set |= only(builtin);
    return set;
}

bool observes_lanes(struct arena *arena, LLVMValueRef inst) {
    if (!callee_of(inst)) return false;
    return builtin_traits[builtin_of(inst)].observes_lanes ||
           builtins_reached(arena, callee_of(inst)) & lane_observers();
}

bool branches_on(const struct node *node, enum builtin builtin) {
    return node->successors.count == 2 &&
           builtin_of(operand(LLVMGetBasicBlockTerminator(node->block), 0)) == builtin;
}

bool starts_body_of(const struct node *node, enum builtin builtin) {
    return node->dominator && branches_on(node->dominator, builtin) &&
           node->dominator->successors.at[0] == node;
}

const bool *blocks_under(struct arena *arena, const struct cfg *cfg, enum builtin builtin) {
    bool *is_under = new_array(arena, bool, cfg->nodes.count);
    for_each (node, cfg->nodes)
        is_under[(*node)->order] = starts_body_of(*node, builtin) ||
                                   ((*node)->dominator && is_under[(*node)->dominator->order]);
    return is_under;
}

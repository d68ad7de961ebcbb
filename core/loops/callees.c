#include "loops/accesses.h"

struct stores {
    bool is_recursive;
    /* Of the stores whose order matters. */
    bool through_parameters, elsewhere;
};

static bool is_free_update(const struct sharing *sharing, LLVMValueRef store) {
    enum { FARTHEST = 32 };
    LLVMValueRef inst = store;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetPreviousInstruction(inst)); step++)
        if (LLVMIsALoadInst(inst) && may_be_twins(address_of(inst), address_of(store)) &&
            is_order_free(sharing, inst, store))
            return true;
    return false;
}

static bool has_vector_body(LLVMValueRef call) {
    return callee_of(call) && !is_scalar_only(callee_of(call)) && has_side_effects(call);
}

/* `states` says which functions are being searched, and which have been. */
static void search(const struct sharing *sharing, LLVMValueRef function, struct map *states,
                   struct stores *found) {
    found->is_recursive |= map_get(states, function) == function;
    if (map_get(states, function)) return;
    map_set(states, function, function);
    for_each_instruction (inst, function) {
        if (has_vector_body(inst)) search(sharing, callee_of(inst), states, found);
        if (!LLVMIsAStoreInst(inst) || !is_plain_access(inst) || is_free_update(sharing, inst))
            continue;
        LLVMValueRef origin = origin_of(sharing->arena, address_of(inst));
        if (LLVMIsAArgument(origin) || !origin)
            found->through_parameters = true;
        else if (!LLVMIsAAllocaInst(origin))
            found->elsewhere = true;
    }
    map_set(states, function, found);
}

static bool passes_shared_memory(const struct sharing *sharing, LLVMValueRef call) {
    for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), LLVMCountParams(callee_of(call)));
         i++) {
        LLVMValueRef pointer = operand(call, i);
        if (kind_of(pointer) == LLVMPointerTypeKind && !local_at(sharing->shapes, pointer) &&
            !is_own_place(sharing, pointer) &&
            !LLVMGetEnumAttributeAtIndex(callee_of(call), i + 1, attribute_kind("readonly")) &&
            !LLVMGetEnumAttributeAtIndex(callee_of(call), i + 1, attribute_kind("readnone")))
            return true;
    }
    return false;
}

bool repeats_shared_store(const struct sharing *sharing, LLVMValueRef call) {
    if (!has_vector_body(call) || is_foreach_call(call)) return false;
    struct stores found = {0};
    search(sharing, callee_of(call), &(struct map){.arena = sharing->arena}, &found);
    return (found.is_recursive || node_of(sharing->shapes->cfg, call)->loop) &&
           (found.elsewhere || (found.through_parameters && passes_shared_memory(sharing, call)));
}

#include "analysis/numbering.h"
#include "analysis/effects.h"

/* Whether its opcode, type and operands say all about it. */
static bool can_have_copies(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && !LLVMIsAPHINode(value) && !LLVMIsAAllocaInst(value) &&
           !has_side_effects(value) && !LLVMIsACmpInst(value) && !LLVMIsAExtractValueInst(value) &&
           (!LLVMIsACallInst(value) || can_speculate(value));
}

/* Null if it has none yet. */
static LLVMValueRef known_model(const struct numbering *numbering, LLVMValueRef value) {
    return can_have_copies(value) ? map_get(&numbering->models, value) : value;
}

static bool computed_alike(const struct numbering *numbering, LLVMValueRef a, LLVMValueRef b) {
    if (opcode_of(a) != opcode_of(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        operand_count(a) != operand_count(b) ||
        (LLVMIsAGetElementPtrInst(a) &&
         LLVMGetGEPSourceElementType(a) != LLVMGetGEPSourceElementType(b)))
        return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (known_model(numbering, operand(a, i)) != known_model(numbering, operand(b, i)))
            return false;
    return true;
}

/* Its operands must have models. */
static LLVMValueRef find_model(struct arena *arena, struct numbering *numbering,
                               LLVMValueRef inst) {
    uintptr_t hash = opcode_of(inst);
    for (unsigned i = 0; i < operand_count(inst); i++)
        hash = hash * 0x100000001b3 + (uintptr_t)known_model(numbering, operand(inst, i));
    const void *key = (const void *)(hash << 1 | 1);
    value_list *models = map_get(&numbering->by_hash, key);
    if (!models) map_set(&numbering->by_hash, key, models = new_array(arena, value_list, 1));
    for_each (model, *models)
        if (computed_alike(numbering, inst, *model)) return *model;
    push(arena, *models, inst);
    return inst;
}

/* Without recursion, since a chain of operations can be as long as the function. */
LLVMValueRef model_of(struct arena *arena, struct numbering *numbering, LLVMValueRef value) {
    numbering->models.arena = numbering->by_hash.arena = arena;
    value_list pending = {0};
    if (!known_model(numbering, value)) push(arena, pending, value);
    while (pending.count) {
        unsigned count = pending.count;
        LLVMValueRef inst = pending.at[count - 1];
        for (unsigned i = 0; i < operand_count(inst); i++)
            if (!known_model(numbering, operand(inst, i))) push(arena, pending, operand(inst, i));
        if (pending.count > count) continue;
        map_set(&numbering->models, inst, find_model(arena, numbering, inst));
        pending.count--;
    }
    return known_model(numbering, value);
}

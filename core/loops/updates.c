/* Updates of shared memory whose order does not matter. */
#include "loops/accesses.h"
#include "loops/chain.h"
#include "support/edit.h"

/* As in "if (x > *best) *best = x". */
static bool keeps_extreme(const struct chain *chain) {
    if (chain->assigned.count != 1 || chain->operations.count || !chain->reads.count) return false;
    LLVMValueRef candidate = without_extensions(chain->assigned.at[0]);
    for_each (read, chain->reads) {
        LLVMValueRef comparison = *read;
        if (LLVMIsACastInst(comparison) && LLVMGetFirstUse(comparison) &&
            !LLVMGetNextUse(LLVMGetFirstUse(comparison)))
            comparison = LLVMGetUser(LLVMGetFirstUse(comparison));
        bool is_order =
            LLVMIsAFCmpInst(comparison) ||
            (LLVMIsAICmpInst(comparison) && LLVMGetICmpPredicate(comparison) >= LLVMIntUGT);
        if (!is_order || (without_extensions(operand(comparison, 0)) != candidate &&
                          without_extensions(operand(comparison, 1)) != candidate))
            return false;
        if (LLVMGetNextUse(LLVMGetFirstUse(comparison))) return false;
    }
    return true;
}

bool is_order_free(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    if (!LLVMIsALoadInst(load) || !LLVMIsAStoreInst(store) ||
        accessed_type(load) != accessed_type(store))
        return false;
    struct chain chain = chain_between(sharing->arena, load, store);
    enum combiner combiner;
    return (!chain.reads.count && find_combiner(sharing->unit, &chain, &combiner)) ||
           keeps_extreme(&chain);
}

/* Takes apart "*p = *p OP x", and builds x before the store. */
static LLVMValueRef build_operand(const struct sharing *sharing, LLVMValueRef load,
                                  LLVMValueRef store, enum combiner *combiner) {
    struct unit *unit = sharing->unit;
    if (!is_plain_access(load) || !is_plain_access(store) || !is_order_free(sharing, load, store))
        return NULL;
    struct chain chain = chain_between(sharing->arena, load, store);
    LLVMTypeRef type = LLVMTypeOf(load);
    if (!find_combiner(unit, &chain, combiner) || chain.operations.count != 1 ||
        LLVMGetTypeKind(type) == LLVMPointerTypeKind || size_of(unit, type) > 8)
        return NULL;
    for_each (link, chain.links)
        if (is_choice(*link) || (is_floating(type) && chain.has_casts)) return NULL;

    LLVMValueRef operation = chain.operations.at[0];
    int position = linked_operand(&chain, operation);
    build_before(unit, store);
    if (position == 2)
        return LLVMBuildFMul(unit->builder, operand(operation, 0), operand(operation, 1), "");
    LLVMValueRef value =
        LLVMBuildTruncOrBitCast(unit->builder, operand(operation, !position), type, "");
    if (opcode_of(operation) == LLVMSub) return LLVMBuildNeg(unit->builder, value, "");
    return opcode_of(operation) == LLVMFSub ? LLVMBuildFNeg(unit->builder, value, "") : value;
}

bool combine_lanes_first(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    struct unit *unit = sharing->unit;
    enum combiner combiner;
    LLVMValueRef value = build_operand(sharing, load, store, &combiner);
    if (!value) return false;
    LLVMValueRef total = build_builtin(unit, BUILTIN_REDUCE, LLVMTypeOf(value),
                                       VALUES(value, const_i32(unit, combiner)));
    LLVMValueRef old = LLVMBuildLoad2(unit->builder, LLVMTypeOf(load), address_of(store), "");
    LLVMSetAlignment(old, LLVMGetAlignment(store));
    LLVMSetOperand(store, 0, build_combine(unit, combiner, old, total));
    return true;
}

bool make_atomic_operation(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    enum combiner combiner;
    LLVMValueRef value = build_operand(sharing, load, store, &combiner);
    LLVMAtomicRMWBinOp operation;
    if (!value || !atomic_for_combiner(combiner, LLVMTypeOf(value), &operation) ||
        LLVMGetAlignment(store) < accessed_bytes(sharing->unit, store))
        return false;
    LLVMBuildAtomicRMW(sharing->unit->builder, operation, address_of(store), value,
                       LLVMAtomicOrderingMonotonic, false);
    /* Another update's section may end at the store, so it is only made harmless. */
    LLVMSetOperand(store, 1, build_local(sharing->unit, LLVMTypeOf(value), ""));
    LLVMSetOperand(store, 0, value);
    return true;
}

bool make_atomic_section(struct unit *unit, LLVMValueRef load, LLVMValueRef store) {
    LLVMValueRef function = function_of(store);
    uint64_t bytes = accessed_bytes(unit, store);
    if (bytes > 8 || LLVMGetAlignment(store) < bytes || !is_scalar(LLVMTypeOf(load))) return false;
    for_each_instruction (inst, function)
        if (inst != store && inst != load && has_side_effects(inst)) return false;
    LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
    LLVMBasicBlockRef retry = split_before(unit, first_instruction(function));
    LLVMBasicBlockRef attempt = block_of(store), done = split_before(unit, store);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(attempt));
    build_at_end(unit, attempt);
    LLVMTypeRef bits = is_floating(LLVMTypeOf(load)) ? int_type(unit, 8 * bytes) : LLVMTypeOf(load);
    LLVMValueRef exchange = LLVMBuildAtomicCmpXchg(
        unit->builder, address_of(store), LLVMBuildBitCast(unit->builder, load, bits, ""),
        LLVMBuildBitCast(unit->builder, operand(store, 0), bits, ""), LLVMAtomicOrderingMonotonic,
        LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(unit->builder, LLVMBuildExtractValue(unit->builder, exchange, 1, ""), done,
                    retry);
    LLVMInstructionEraseFromParent(store);
    return true;
}

/* Updates of shared memory whose order does not matter. */
#include "loops/accesses.h"
#include "loops/chain.h"
#include "support/edit.h"

static LLVMValueRef past_cast(LLVMValueRef read) {
    return LLVMIsACastInst(read) && only_user(read) ? only_user(read) : read;
}

/* As in "if (x > *best) *best = x", whatever else the comparison decides. */
static bool compares_with_candidate(const struct chain *chain) {
    if (chain->assigned.count != 1 || chain->operations.count || !chain->reads.count) return false;
    LLVMValueRef candidate = without_extensions(chain->assigned.at[0]);
    for_each (read, chain->reads) {
        LLVMValueRef comparison = past_cast(*read);
        bool is_order =
            LLVMIsAFCmpInst(comparison) ||
            (LLVMIsAICmpInst(comparison) && LLVMGetICmpPredicate(comparison) >= LLVMIntUGT);
        if (!is_order || (without_extensions(operand(comparison, 0)) != candidate &&
                          without_extensions(operand(comparison, 1)) != candidate))
            return false;
        if (!only_user(comparison)) return false;
    }
    return true;
}

/* The same, where it has become a minimum or maximum of a wider type. */
static bool is_widened_extreme(const struct chain *chain) {
    enum combiner combiner;
    if (chain->operations.count != 1 || chain->reads.count || chain->assigned.count ||
        !is_integer_extreme(chain->operations.at[0], &combiner))
        return false;
    int position = linked_operand(chain, chain->operations.at[0]);
    return position >= 0 && fits_chain(chain, operand(chain->operations.at[0], !position));
}

static bool seems_to_commute(const struct sharing *sharing, const struct chain *chain) {
    enum combiner combiner;
    return (!chain->reads.count && find_combiner(sharing->unit, chain, &combiner)) ||
           compares_with_candidate(chain) || is_widened_extreme(chain);
}

bool is_order_free(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    if (!LLVMIsALoadInst(load) || !LLVMIsAStoreInst(store) ||
        accessed_type(load) != accessed_type(store))
        return false;
    struct chain chain = chain_between(sharing->arena, load, store);
    return seems_to_commute(sharing, &chain) &&
           (!chain.reads.count ||
            (chain.reads.count == 1 &&
             only_picks_candidate(sharing->shapes->cfg, &chain, past_cast(chain.reads.at[0]))));
}

void restore_products_in_memory(struct unit *unit, const struct foreach *loop) {
    section_list updates = {0};
    for_each_instruction (store, loop->body) {
        if (!LLVMIsAStoreInst(store)) continue;
        LLVMValueRef operation = operand(store, 0);
        if (LLVMIsATruncInst(operation)) operation = operand(operation, 0);
        if (!LLVMIsABinaryOperator(operation) && opcode_of(operation) != LLVMFNeg) continue;
        LLVMValueRef load =
            LLVMIsALoadInst(without_extensions(operand(operation, operand_count(operation) - 1)));
        if (load && address_of(load) == address_of(store))
            push(unit->arena, updates, {.load = load, .store = store});
    }
    for_each (update, updates)
        with_products_restored(unit, chain_between(unit->arena, update->load, update->store));
}

const char *doubt_about_update(const struct sharing *sharing, value_list accesses) {
    LLVMValueRef store = accesses.at[accesses.count - 1];
    value_list loads = {0};
    for_each (access, accesses)
        if (LLVMIsALoadInst(*access) && accessed_type(*access) == accessed_type(store))
            push(sharing->arena, loads, *access);
    if (!loads.count || loads.at[0] != accesses.at[0] || !LLVMIsAStoreInst(store)) return NULL;
    struct chain chain = chain_from_loads(sharing->arena, loads, store);
    const char *doubt = doubtful_extreme(sharing->arena, &chain);
    bool is_reloaded = loads.count > 1 && loads.count == accesses.count - 1;
    return !doubt && is_reloaded && seems_to_commute(sharing, &chain) ? NOT_ATOMIC : doubt;
}

static bool is_one_operation(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store,
                             enum combiner *combiner) {
    if (!is_plain_access(load) || !is_plain_access(store) || !is_order_free(sharing, load, store))
        return false;
    struct chain chain = chain_between(sharing->arena, load, store);
    LLVMTypeRef type = LLVMTypeOf(load);
    return !chain.reads.count && find_combiner(sharing->unit, &chain, combiner) &&
           LLVMGetTypeKind(type) != LLVMPointerTypeKind && size_of(sharing->unit, type) <= 8 &&
           !(is_floating(type) && chain.has_casts);
}

bool are_commuting_updates(const struct sharing *sharing, value_list accesses) {
    enum combiner first = 0, combiner;
    for (unsigned i = 0; i + 1 < accesses.count; i += 2) {
        if (!is_one_operation(sharing, accesses.at[i], accesses.at[i + 1], &combiner) ||
            accessed_type(accesses.at[i]) != accessed_type(accesses.at[0]) ||
            (i && combiner != first))
            return false;
        first = combiner;
    }
    return accesses.count % 2 == 0;
}

/* "*p = *p OP x OP y" is "*p OP= x OP y". This leaves the store with that operand, and returns it.
 */
static LLVMValueRef isolate_operand(const struct sharing *sharing, LLVMValueRef load,
                                    LLVMValueRef store, enum combiner combiner) {
    struct chain chain = chain_between(sharing->arena, load, store);
    for_each (operation, chain.operations) drop_wrap_flags(*operation);
    LLVMReplaceAllUsesWith(load, identity_of(combiner, LLVMTypeOf(load)));
    build_before(sharing->unit, store);
    return operand(store, 0);
}

bool combine_lanes_first(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    struct unit *unit = sharing->unit;
    enum combiner combiner;
    if (!is_one_operation(sharing, load, store, &combiner)) return false;
    LLVMValueRef value = isolate_operand(sharing, load, store, combiner);
    LLVMValueRef total = build_builtin(unit, BUILTIN_REDUCE, LLVMTypeOf(value),
                                       VALUES(value, const_i32(unit, combiner)));
    LLVMValueRef old = LLVMBuildLoad2(unit->builder, LLVMTypeOf(load), address_of(store), "");
    LLVMSetAlignment(old, LLVMGetAlignment(store));
    LLVMSetOperand(store, 0, build_combine(unit, combiner, old, total));
    return true;
}

bool make_atomic_operation(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store) {
    enum combiner combiner;
    LLVMAtomicRMWBinOp operation;
    if (!is_one_operation(sharing, load, store, &combiner) ||
        !atomic_for_combiner(combiner, LLVMTypeOf(load), &operation) ||
        LLVMGetAlignment(store) < accessed_bytes(sharing->unit, store))
        return false;
    LLVMValueRef value = isolate_operand(sharing, load, store, combiner);
    LLVMBuildAtomicRMW(sharing->unit->builder, operation, address_of(store), value,
                       LLVMAtomicOrderingMonotonic, false);
    /* Another update's section may end at the store, so it is only made harmless. */
    LLVMSetOperand(store, 1, build_local(sharing->unit, LLVMTypeOf(value), ""));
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

/* Stores of the active lanes side by side. */
#include "widen/memory.h"

/* The scan of a constant that the value adds to something uniform, times `scale`; or null. */
static LLVMValueRef counting_scan(const struct widener *w, LLVMValueRef store, int64_t *bytes) {
    struct address_reader reader = {w->unit, w->arena, .is_lenient = false};
    struct address address = read_address(&reader, address_of(store));
    LLVMValueRef scan = NULL;
    int64_t step;
    if (!is_uniform(shape_of(w->shapes, address.base))) return NULL;
    for_each (term, address.terms)
        for (unsigned i = 0; i < term->count; i++) {
            LLVMValueRef value = term->factors[i].value;
            if (is_uniform(shape_of(w->shapes, value))) continue;
            if (scan || term->count != 1 || builtin_of(value) != BUILTIN_SCAN ||
                !LLVMIsNull(operand(value, 1)) || !is_const_int(operand(value, 0), &step) ||
                bits_of(value) < 32)
                return NULL;
            scan = value;
            *bytes = (int64_t)((uint64_t)step * (uint64_t)term->scale);
        }
    return scan;
}

bool is_compressing(const struct widener *w, LLVMValueRef store) {
    int64_t bytes;
    if (shape_of(w->shapes, address_of(store)).kind != SHAPE_VARYING ||
        !is_packable(w->unit, accessed_type(store)))
        return false;
    LLVMValueRef scan = counting_scan(w, store, &bytes);
    return scan && block_of(scan) == block_of(store) &&
           bytes == (int64_t)accessed_bytes(w->unit, store);
}

/* Without a branch: every lane stores, and only an active one moves on. Those after the last active
 * lane would write past the end, so they store to a dummy. */
static void store_one_by_one(struct unit *unit, const struct transfer *transfer,
                             LLVMValueRef address, LLVMValueRef value) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef dummy = build_local(unit, transfer->element, "dummy");
    for (unsigned lane = 0; lane < transfer->lanes; lane++) {
        LLVMValueRef is_on = build_get_lane(unit, transfer->mask, lane),
                     step = LLVMBuildZExt(builder, is_on, int_type(unit, 64), "");
        describe_access(unit, transfer,
                        LLVMBuildStore(builder, build_get_lane(unit, value, lane),
                                       LLVMBuildSelect(builder, is_on, address, dummy, "")));
        address = LLVMBuildGEP2(builder, transfer->element, address, &step, 1, "");
    }
}

void store_compressed(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                      LLVMValueRef value) {
    if (!transfer->mask)
        store_contiguous(unit, transfer, address, value);
    else
        store_one_by_one(unit, transfer, address, value);
}

/* In "key[i % 4]", the lanes go round a few elements. A whole row reads them all, so it loads each
 * once, in the order that its first lane starts, and repeats them. */
#include "widen/memory.h"

enum { LONGEST_CYCLE = 16 };

/* The constant by whose remainder a consecutive index is replaced, or 0. */
static int64_t cycle_length(const struct shapes *shapes, LLVMValueRef index) {
    LLVMOpcode opcode = index ? opcode_of(index) : 0;
    int64_t length;
    if ((opcode != LLVMAnd && opcode != LLVMSRem && opcode != LLVMURem) ||
        !is_const_int(operand(index, 1), &length) || length < 1 || length > LONGEST_CYCLE)
        return 0;
    if (opcode == LLVMAnd) length = length & (length + 1) ? 0 : length + 1;
    struct shape shape = shape_of(shapes, operand(index, 0));
    return shape.kind == SHAPE_LINEAR && shape.stride == 1 && bits_of(index) >= 32 ? length : 0;
}

static LLVMValueRef load_cycle(struct widener *w, LLVMValueRef load, unsigned row, int64_t length) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    struct scattered places = read_scattered(w, address_of(load), row);
    struct transfer transfer = transfer_for(w, load, NULL);
    LLVMValueRef start =
        LLVMBuildFreeze(builder, scalar_of(w, operand(places.index_source, 0), row), "");
    LLVMTypeRef type = LLVMTypeOf(start);
    LLVMValueRef is_regular = opcode_of(places.index_source) == LLVMAnd
                                  ? const_bool(unit, true)
                                  : stays_positive(unit, start, transfer.lanes);
    struct conditional goes_round = begin_if(unit, is_regular, LIKELY);
    LLVMValueRef modulus = const_int(type, length),
                 first = LLVMBuildURem(builder, start, modulus, ""),
                 elements = LLVMGetPoison(LLVMVectorType(transfer.element, LONGEST_CYCLE));
    for (int64_t i = 0; i < length; i++) {
        LLVMValueRef index = LLVMBuildAdd(builder, first, const_int(type, i), "");
        index = build_combine(unit, COMBINE_UNSIGNED_MIN, index,
                              LLVMBuildSub(builder, index, modulus, ""));
        elements = build_set_lane(
            unit, elements, load_element(unit, &transfer, address_at(unit, places, index)), i);
    }
    int indices[MAX_LANES];
    for (unsigned lane = 0; lane < transfer.lanes; lane++) indices[lane] = (int)(lane % length);
    LLVMValueRef result =
        new_variable(unit, build_permute(unit, elements, NULL, indices, transfer.lanes));
    begin_else(unit, &goes_round);
    transfer.is_rare = true;
    write_variable(unit, result, gather_afresh(w, &transfer, places, start));
    end_if(unit, goes_round);
    return read_variable(unit, result);
}

bool widen_cycling_load(struct widener *w, LLVMValueRef load) {
    int64_t length =
        cycle_length(w->shapes, split_address(w->shapes, address_of(load)).index_source);
    if (!length || 2 * length > w->gang.lanes || w->mask.rows[0] || lanes_for_table(w->unit, load))
        return false;
    struct wide wide = define(w, load);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++)
        wide.rows[row].vector = load_cycle(w, load, row, length);
    return true;
}

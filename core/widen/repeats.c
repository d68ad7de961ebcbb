/* In "scale[i / 32]" or "row[x / 2]", runs of lanes read the same element. Where a row starts with
 * such a run, it loads the few elements that it needs, and repeats them. */
#include "widen/memory.h"

/* The power of two by which a consecutive index is divided, or 0. */
static int64_t run_length(const struct shapes *shapes, LLVMValueRef index) {
    LLVMOpcode opcode = index ? opcode_of(index) : 0;
    bool is_shift = opcode == LLVMAShr || opcode == LLVMLShr;
    int64_t length;
    if ((!is_shift && opcode != LLVMSDiv && opcode != LLVMUDiv) ||
        !is_const_int(operand(index, 1), &length))
        return 0;
    struct shape shape = shape_of(shapes, operand(index, 0));
    if (is_shift) length = length > 0 && length < 31 ? 1L << length : 0;
    return shape.kind == SHAPE_LINEAR && shape.stride == 1 && bits_of(index) >= 32 && length > 1 &&
                   !(length & (length - 1))
               ? length
               : 0;
}

bool is_repeating_load(const struct shapes *shapes, LLVMValueRef load) {
    struct scattered places = split_address(shapes, address_of(load));
    return run_length(shapes, places.index_source) &&
           places.scale == (int64_t)accessed_bytes(shapes->unit, load);
}

LLVMValueRef stays_positive(struct unit *unit, LLVMValueRef start, unsigned lanes) {
    LLVMTypeRef type = LLVMTypeOf(start);
    LLVMValueRef last = LLVMBuildAdd(unit->builder, start, const_int(type, lanes - 1), "");
    return LLVMBuildICmp(unit->builder, LLVMIntSGE, LLVMBuildOr(unit->builder, start, last, ""),
                         LLVMConstNull(type), "");
}

LLVMValueRef gather_afresh(struct widener *w, const struct transfer *transfer,
                           struct scattered places, LLVMValueRef start) {
    LLVMValueRef indices =
        build_linear_vector(w->unit, start, LLVMTypeOf(start), 1, transfer->lanes);
    places.index = LLVMBuildBinOp(w->unit->builder, opcode_of(places.index_source), indices,
                                  vector_of(w, operand(places.index_source, 1), 0), "");
    return gather(w->unit, transfer, places);
}

static LLVMValueRef load_row(struct widener *w, LLVMValueRef load, unsigned row,
                             LLVMValueRef mask) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    struct scattered places = read_scattered(w, address_of(load), row);
    unsigned lanes = w->gang.lanes;
    int64_t length = run_length(w->shapes, places.index_source), run = MIN(length, lanes);
    LLVMValueRef start =
        LLVMBuildFreeze(builder, scalar_of(w, operand(places.index_source, 0), row), "");
    LLVMTypeRef type = LLVMTypeOf(start);
    LLVMValueRef is_aligned =
        LLVMBuildIsNull(builder, LLVMBuildAnd(builder, start, const_int(type, run - 1), ""), "");
    struct conditional starts_run = begin_if(
        unit, LLVMBuildAnd(builder, is_aligned, stays_positive(unit, start, lanes), ""), LIKELY);
    struct transfer transfer = transfer_for(w, load, mask), few = transfer;
    /* An element is wanted if any lane of its run is on. */
    while (few.lanes > lanes / run) {
        few.lanes /= 2;
        if (mask)
            few.mask = LLVMBuildOr(builder, build_slice(unit, few.mask, few.lanes, 0, 2),
                                   build_slice(unit, few.mask, few.lanes, 1, 2), "");
    }
    LLVMValueRef elements = load_contiguous(
        unit, &few,
        address_at(unit, places, LLVMBuildUDiv(builder, start, const_int(type, length), "")));
    int indices[MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) indices[lane] = (int)(lane / run);
    LLVMValueRef result = new_variable(unit, build_permute(unit, elements, NULL, indices, lanes));
    begin_else(unit, &starts_run);
    write_variable(unit, result, gather_afresh(w, &transfer, places, start));
    end_if(unit, starts_run);
    return read_variable(unit, result);
}

bool widen_repeating_load(struct widener *w, LLVMValueRef load) {
    if (!is_repeating_load(w->shapes, load)) return false;
    struct wide wide = define(w, load);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++)
        wide.rows[row].vector = load_row(w, load, row, mask_for(w, wide.shape, row));
    return true;
}

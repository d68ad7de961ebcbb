/* Lane 0's value of a linear result, and the test that a mostly linear one is linear. */
#include "widen/widen.h"

struct linear {
    struct widener *w;
    unsigned row;
    LLVMValueRef is_linear;
};

static void require(struct linear *linear, LLVMValueRef condition) {
    linear->is_linear =
        linear->is_linear ? LLVMBuildAnd(linear->w->unit->builder, linear->is_linear, condition, "")
                          : condition;
}

static LLVMValueRef base_of(struct linear *linear, LLVMValueRef value, bool is_signed) {
    struct unit *unit = linear->w->unit;
    struct row row = row_of(linear->w, value, linear->row);
    if (row.is_linear) require(linear, row.is_linear);
    if (kind_of(value) == LLVMPointerTypeKind) return row.scalar;
    return LLVMBuildIntCast2(unit->builder, row.scalar, int_type(unit, 64), is_signed, "");
}

/* A value that is not known to be exact must be found not to wrap between the first and last lane.
 */
static LLVMValueRef extended_base(struct linear *linear, LLVMValueRef value, bool is_signed) {
    struct widener *w = linear->w;
    LLVMBuilderRef builder = w->unit->builder;
    struct shape shape = shape_of(w->shapes, value);
    LLVMValueRef base = base_of(linear, value, is_signed);
    if (shape.kind <= SHAPE_UNIFORM || bits_of(value) == 64 ||
        shape.exact & (is_signed ? EXACT_SIGNED : EXACT_UNSIGNED))
        return base;
    LLVMTypeRef narrow = LLVMTypeOf(value), wide = LLVMTypeOf(base);
    base =
        LLVMBuildIntCast2(builder, LLVMBuildTrunc(builder, base, narrow, ""), wide, is_signed, "");
    LLVMValueRef last = LLVMBuildAdd(
        builder, base, const_i64(w->unit, (int64_t)((uint64_t)shape.stride * (w->gang.lanes - 1))),
        "");
    require(linear,
            LLVMBuildICmp(builder, LLVMIntEQ, last,
                          LLVMBuildIntCast2(builder, LLVMBuildTrunc(builder, last, narrow, ""),
                                            wide, is_signed, ""),
                          ""));
    return base;
}

static LLVMValueRef element_address(struct linear *linear, LLVMValueRef inst) {
    struct unit *unit = linear->w->unit;
    struct offsets offsets = offsets_of(unit, linear->w->arena, inst);
    LLVMValueRef address = base_of(linear, operand(inst, 0), true);
    for_each (scaled, offsets.indices)
        address =
            build_offset(unit, address,
                         LLVMBuildMul(unit->builder, extended_base(linear, scaled->index, true),
                                      const_i64(unit, scaled->scale), ""));
    return offsets.constant ? build_offset(unit, address, const_i64(unit, offsets.constant))
                            : address;
}

static LLVMValueRef base_of_result(struct linear *linear, LLVMValueRef inst) {
    struct widener *w = linear->w;
    LLVMBuilderRef builder = w->unit->builder;
    LLVMValueRef first = operand(inst, 0);
    bool is_signed = shape_of(w->shapes, inst).exact != EXACT_UNSIGNED;
    LLVMOpcode opcode = opcode_of(inst);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMXor:
    case LLVMShl: {
        LLVMValueRef left = base_of(linear, first, is_signed);
        return LLVMBuildBinOp(builder, opcode, left, base_of(linear, operand(inst, 1), is_signed),
                              "");
    }
    case LLVMSExt:
    case LLVMZExt: return extended_base(linear, first, opcode == LLVMSExt || LLVMGetNNeg(inst));
    case LLVMTrunc: return base_of(linear, first, true);
    case LLVMPtrToInt:
        return LLVMBuildPtrToInt(builder, base_of(linear, first, true), int_type(w->unit, 64), "");
    case LLVMIntToPtr:
        return LLVMBuildIntToPtr(builder, base_of(linear, first, true), LLVMTypeOf(inst), "");
    case LLVMGetElementPtr: return element_address(linear, inst);
    case LLVMSelect:
        if (shape_of(w->shapes, inst).kind != SHAPE_LINEAR) return NULL;
        return LLVMBuildSelect(builder, scalar_of(w, first, linear->row),
                               row_of(w, operand(inst, 1), linear->row).scalar,
                               row_of(w, operand(inst, 2), linear->row).scalar, "");
    default: return NULL;
    }
}

/* All rows then need one register for their addresses, in an inner loop too. */
static bool follows_first_row(const struct widener *w, LLVMValueRef inst) {
    return w->instance->has_rows_in_line && LLVMIsAGetElementPtrInst(inst) &&
           shape_of(w->shapes, inst).kind == SHAPE_LINEAR &&
           is_uniform(shape_of(w->shapes, underlying_pointer(inst))) && row_of(w, inst, 0).scalar;
}

void widen_linear(struct widener *w, LLVMValueRef inst, struct row *result, unsigned row) {
    if (row && follows_first_row(w, inst)) {
        uint64_t bytes = (uint64_t)shape_of(w->shapes, inst).stride * row * w->gang.lanes;
        result->scalar =
            build_offset(w->unit, row_of(w, inst, 0).scalar, const_i64(w->unit, (int64_t)bytes));
        return;
    }
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (!row_of(w, operand(inst, i), row).scalar) return;
    struct linear linear = {w, row, NULL};
    result->scalar = base_of_result(&linear, inst);
    if (!result->scalar) return;
    enum shape_kind kind = shape_of(w->shapes, inst).kind;
    if (kind == SHAPE_MOSTLY_LINEAR)
        result->is_linear = linear.is_linear ? linear.is_linear : const_bool(w->unit, true);
    if (kind == SHAPE_UNIFORM && kind_of(inst) == LLVMIntegerTypeKind)
        result->scalar =
            LLVMBuildTruncOrBitCast(w->unit->builder, result->scalar, LLVMTypeOf(inst), "");
}

/* The forms of a value in a gang, and masks. */
#include "widen/widen.h"

static struct wide new_wide(struct arena *arena, struct shape shape, unsigned rows) {
    return (struct wide){shape, new_array(arena, struct row, shape.differs_by_row ? rows : 1)};
}

struct wide uniform_wide(struct arena *arena, LLVMValueRef value) {
    struct wide wide = new_wide(arena, (struct shape){.kind = SHAPE_UNIFORM}, 1);
    wide.rows->scalar = value;
    return wide;
}

struct wide wide_of(const struct widener *w, LLVMValueRef value) {
    const struct wide *wide = map_get(&w->wides, value);
    return wide ? *wide : uniform_wide(w->arena, value);
}

struct wide define(struct widener *w, LLVMValueRef inst) {
    struct wide *wide = new_array(w->arena, struct wide, 1);
    *wide = new_wide(w->arena, shape_of(w->shapes, inst), w->gang.rows);
    map_set(&w->wides, inst, wide);
    return *wide;
}

struct row row_of(const struct widener *w, LLVMValueRef value, unsigned row) {
    const struct wide *wide = map_get(&w->wides, value);
    return wide ? wide->rows[wide->shape.differs_by_row ? row : 0] : (struct row){.scalar = value};
}

LLVMValueRef scalar_of(const struct widener *w, LLVMValueRef value, unsigned row) {
    LLVMValueRef scalar = row_of(w, value, row).scalar;
    return LLVMTypeOf(scalar) == LLVMTypeOf(value)
               ? scalar
               : LLVMBuildTrunc(w->unit->builder, scalar, LLVMTypeOf(value), "");
}

LLVMValueRef build_linear_vector(struct unit *unit, LLVMValueRef base, LLVMTypeRef type,
                                 int64_t stride, unsigned lanes) {
    if (type == pointer_type(unit))
        return build_offset(unit, base, const_sequence(int_type(unit, 64), lanes, 0, stride));
    return LLVMBuildAdd(unit->builder, build_splat(unit, base, lanes),
                        const_sequence(type, lanes, 0, stride), "");
}

LLVMValueRef vector_of(const struct widener *w, LLVMValueRef value, unsigned row) {
    LLVMValueRef vector = row_of(w, value, row).vector;
    if (vector) return vector;
    struct shape shape = shape_of(w->shapes, value);
    /* So that all rows share one broadcast. */
    if (shape.kind == SHAPE_LINEAR && row && shape.differs_by_row &&
        w->instance->has_rows_in_line && kind_of(value) == LLVMIntegerTypeKind) {
        LLVMValueRef first = vector_of(w, value, 0);
        return LLVMBuildAdd(
            w->unit->builder, first,
            const_int(LLVMTypeOf(first), (int64_t)((uint64_t)shape.stride * row * w->gang.lanes)),
            "");
    }
    LLVMValueRef scalar = scalar_of(w, value, row);
    if (shape.kind == SHAPE_LINEAR)
        return build_linear_vector(w->unit, scalar, LLVMTypeOf(value), shape.stride, w->gang.lanes);
    return build_splat(w->unit, scalar, w->gang.lanes);
}

static LLVMValueRef build_union(const struct widener *w, const struct mask *mask) {
    LLVMValueRef all = mask->rows[0];
    for (unsigned row = 1; all && row < w->gang.rows; row++)
        all = LLVMBuildOr(w->unit->builder, all, mask->rows[row], "");
    return all;
}

LLVMValueRef mask_for(const struct widener *w, struct shape shape, unsigned row) {
    return shape.differs_by_row ? w->mask.rows[row] : build_union(w, &w->mask);
}

LLVMValueRef full_mask(const struct widener *w, LLVMValueRef mask) {
    return mask ? mask : LLVMConstAllOnes(LLVMVectorType(int_type(w->unit, 1), w->gang.lanes));
}

LLVMValueRef build_narrowed(struct unit *unit, LLVMValueRef mask, LLVMValueRef condition) {
    return build_masked(unit, mask, condition, LLVMConstNull(LLVMTypeOf(condition)));
}

LLVMValueRef build_masked(struct unit *unit, LLVMValueRef mask, LLVMValueRef value,
                          LLVMValueRef otherwise) {
    return mask ? build_blend(unit, mask, value, otherwise) : value;
}

LLVMValueRef build_any_row(const struct widener *w, const struct mask *mask) {
    return mask->may_be_empty ? build_any(w->unit, build_union(w, mask))
                              : const_bool(w->unit, true);
}

bool row_may_be_off(const struct widener *w, struct shape shape) {
    return shape.differs_by_row && w->gang.rows > 1 && !w->mask.is_entry;
}

LLVMValueRef copy_instruction(struct unit *unit, LLVMValueRef inst) {
    LLVMValueRef copy = LLVMInstructionClone(inst);
    drop_alias_scopes(unit, copy);
    return copy;
}

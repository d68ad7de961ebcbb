#include "support/vectors.h"

bool has_vector_form(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMIntegerTypeKind) return LLVMGetIntTypeWidth(type) <= 64;
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
           kind == LLVMPointerTypeKind;
}

bool is_packable(const struct unit *unit, LLVMTypeRef type) {
    return has_vector_form(type) &&
           LLVMSizeOfTypeInBits(unit->layout, type) == 8 * LLVMABISizeOfType(unit->layout, type);
}

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

LLVMTypeRef wide_type(struct unit *unit, LLVMTypeRef type, unsigned lanes) {
    if (has_vector_form(type)) return LLVMVectorType(type, lanes);
    if (!is_struct(type)) return LLVMArrayType2(type, lanes);
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *fields = new_array(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        fields[i] = wide_type(unit, LLVMStructGetTypeAtIndex(type, i), lanes);
    return LLVMStructTypeInContext(unit->context, fields, count, false);
}

LLVMTypeRef shaped_like(LLVMValueRef model, LLVMTypeRef element) {
    return kind_of(model) == LLVMVectorTypeKind ? LLVMVectorType(element, lanes_of(model))
                                                : element;
}

static LLVMValueRef field(struct unit *unit, LLVMValueRef aggregate, unsigned number) {
    return LLVMBuildExtractValue(unit->builder, aggregate, number, "");
}

static LLVMValueRef with_field(struct unit *unit, LLVMValueRef aggregate, LLVMValueRef value,
                               unsigned number) {
    return LLVMBuildInsertValue(unit->builder, aggregate, value, number, "");
}

LLVMValueRef build_splat(struct unit *unit, LLVMValueRef value, unsigned lanes) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef wide = LLVMGetPoison(wide_type(unit, type, lanes));
    if (has_vector_form(type))
        return LLVMBuildShuffleVector(unit->builder, build_set_lane(unit, wide, value, 0), wide,
                                      LLVMConstNull(LLVMVectorType(int_type(unit, 32), lanes)), "");
    unsigned count = is_struct(type) ? LLVMCountStructElementTypes(type) : lanes;
    for (unsigned i = 0; i < count; i++)
        wide = with_field(unit, wide,
                          is_struct(type) ? build_splat(unit, field(unit, value, i), lanes) : value,
                          i);
    return wide;
}

LLVMValueRef build_get_lane(struct unit *unit, LLVMValueRef wide, unsigned lane) {
    if (kind_of(wide) == LLVMVectorTypeKind)
        return LLVMBuildExtractElement(unit->builder, wide, const_i32(unit, lane), "");
    return field(unit, wide, lane);
}

LLVMValueRef build_lane_of(struct unit *unit, LLVMValueRef wide, LLVMTypeRef type, unsigned lane) {
    if (!is_struct(type)) return build_get_lane(unit, wide, lane);
    LLVMValueRef value = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        value = with_field(
            unit, value,
            build_lane_of(unit, field(unit, wide, i), LLVMStructGetTypeAtIndex(type, i), lane), i);
    return value;
}

LLVMValueRef build_set_lane(struct unit *unit, LLVMValueRef wide, LLVMValueRef value,
                            unsigned lane) {
    if (kind_of(wide) == LLVMVectorTypeKind)
        return LLVMBuildInsertElement(unit->builder, wide, value, const_i32(unit, lane), "");
    return with_field(unit, wide, value, lane);
}

LLVMValueRef build_blend(struct unit *unit, LLVMValueRef condition, LLVMValueRef chosen,
                         LLVMValueRef other) {
    LLVMTypeRef type = LLVMTypeOf(chosen);
    if (kind_of(condition) != LLVMVectorTypeKind || kind_of(chosen) == LLVMVectorTypeKind)
        return LLVMBuildSelect(unit->builder, condition, chosen, other, "");
    unsigned count = is_struct(type) ? LLVMCountStructElementTypes(type) : lanes_of(condition);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef part =
            build_blend(unit, is_struct(type) ? condition : build_get_lane(unit, condition, i),
                        field(unit, chosen, i), field(unit, other, i));
        other = with_field(unit, other, part, i);
    }
    return other;
}

LLVMValueRef reinterpret(struct unit *unit, LLVMValueRef value, LLVMTypeRef element) {
    LLVMTypeRef from = element_type(LLVMTypeOf(value)), to = shaped_like(value, element);
    if (from == element) return value;

    if (from == pointer_type(unit)) return LLVMBuildPtrToInt(unit->builder, value, to, "");
    if (element == pointer_type(unit)) return LLVMBuildIntToPtr(unit->builder, value, to, "");
    if (is_floating(from) || is_floating(element))
        return LLVMBuildBitCast(unit->builder, value, to, "");
    return LLVMBuildIntCast2(unit->builder, value, to, false, "");
}

LLVMValueRef build_fold(struct unit *unit, LLVMValueRef vector, enum combiner combiner) {
    unsigned lanes = lanes_of(vector);
    int partners[lanes];
    for (unsigned distance = lanes / 2; distance; distance /= 2) {
        for (unsigned lane = 0; lane < lanes; lane++) partners[lane] = (int)(lane ^ distance);
        vector = build_combine(unit, combiner, vector,
                               build_permute(unit, vector, NULL, partners, lanes));
    }
    return vector;
}

LLVMValueRef const_sequence(LLVMTypeRef element, unsigned count, int64_t first, int64_t step) {
    LLVMValueRef elements[count];
    for (unsigned i = 0; i < count; i++)
        elements[i] = const_int(element, (int64_t)((uint64_t)first + (uint64_t)step * i));
    return LLVMConstVector(elements, count);
}

LLVMValueRef build_permute(struct unit *unit, LLVMValueRef a, LLVMValueRef b, const int *indices,
                           unsigned count) {
    LLVMValueRef elements[count];
    for (unsigned i = 0; i < count; i++)
        elements[i] =
            indices[i] < 0 ? LLVMGetPoison(int_type(unit, 32)) : const_i32(unit, indices[i]);
    return LLVMBuildShuffleVector(unit->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(elements, count), "");
}

LLVMValueRef build_slice(struct unit *unit, LLVMValueRef vector, unsigned count, int first,
                         int step) {
    if (count == lanes_of(vector) && first == 0 && step == 1) return vector;
    int indices[count];
    for (unsigned i = 0; i < count; i++) {
        indices[i] = first + step * (int)i;
        if (indices[i] >= (int)lanes_of(vector)) indices[i] = -1;
    }
    return build_permute(unit, vector, NULL, indices, count);
}

LLVMValueRef build_concatenation(struct unit *unit, const LLVMValueRef *vectors, unsigned count) {
    if (count == 1) return vectors[0];
    unsigned half = 1;
    while (2 * half < count) half *= 2;
    LLVMValueRef low = build_concatenation(unit, vectors, half),
                 high = build_concatenation(unit, vectors + half, count - half);
    LLVMValueRef all = const_sequence(int_type(unit, 32), lanes_of(low) + lanes_of(high), 0, 1);
    return LLVMBuildShuffleVector(unit->builder, low, build_slice(unit, high, lanes_of(low), 0, 1),
                                  all, "");
}

LLVMValueRef build_mask_bits(struct unit *unit, LLVMValueRef mask) {
    return LLVMBuildBitCast(unit->builder, mask, int_type(unit, lanes_of(mask)), "");
}

LLVMValueRef build_any(struct unit *unit, LLVMValueRef mask) {
    return LLVMBuildIsNotNull(unit->builder, build_mask_bits(unit, mask), "");
}

LLVMValueRef build_all(struct unit *unit, LLVMValueRef mask) {
    LLVMValueRef bits = build_mask_bits(unit, mask);
    return LLVMBuildICmp(unit->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

static LLVMValueRef count_bits(struct unit *unit, const char *intrinsic, LLVMValueRef mask,
                               unsigned argument_count) {
    LLVMValueRef arguments[] = {build_mask_bits(unit, mask), const_bool(unit, true)};
    return LLVMBuildIntCast2(unit->builder,
                             build_simple_intrinsic(unit, intrinsic, arguments, argument_count),
                             int_type(unit, 32), false, "");
}

LLVMValueRef build_lane_count(struct unit *unit, LLVMValueRef mask) {
    return count_bits(unit, "llvm.ctpop", mask, 1);
}

LLVMValueRef build_first_lane(struct unit *unit, LLVMValueRef mask) {
    return count_bits(unit, "llvm.cttz", mask, 2);
}

LLVMValueRef build_last_lane(struct unit *unit, LLVMValueRef mask) {
    return LLVMBuildSub(unit->builder, const_i32(unit, lanes_of(mask) - 1),
                        count_bits(unit, "llvm.ctlz", mask, 2), "");
}

LLVMValueRef build_prefix_mask(struct unit *unit, LLVMValueRef count, unsigned lanes) {
    LLVMTypeRef type = int_type(unit, 32);
    LLVMValueRef bounded = LLVMBuildTrunc(
        unit->builder, build_combine(unit, COMBINE_UNSIGNED_MIN, count, const_i64(unit, lanes)),
        type, "");
    return LLVMBuildICmp(unit->builder, LLVMIntSLT, const_sequence(type, lanes, 0, 1),
                         build_splat(unit, bounded, lanes), "");
}

LLVMValueRef build_fence(struct unit *unit, LLVMValueRef vector) {
    LLVMTypeRef element = element_type(LLVMTypeOf(vector));
    /* It takes only floating types. */
    LLVMValueRef reals =
        reinterpret(unit, vector,
                    size_of(unit, element) == 8 ? LLVMDoubleTypeInContext(unit->context)
                                                : LLVMFloatTypeInContext(unit->context));
    return reinterpret(unit, build_simple_intrinsic(unit, "llvm.arithmetic.fence", VALUES(reals)),
                       element);
}

LLVMValueRef build_simple_intrinsic(struct unit *unit, const char *name, LLVMValueRef *arguments,
                                    unsigned count) {
    return build_intrinsic(unit, name, TYPES(LLVMTypeOf(arguments[0])), arguments, count);
}

void set_argument_alignment(struct unit *unit, LLVMValueRef call, unsigned position,
                            unsigned alignment) {
    LLVMAddCallSiteAttribute(call, position + 1, make_attribute(unit, "align", alignment));
}

/* Integer division by what is not a constant. No ISA here divides integer vectors, but a double
 * holds any 32-bit quotient closely enough for truncation to give the exact one, as a float does
 * for 16 bits. This cannot trap, whatever the lanes that are off hold. */
#include "widen/widen.h"

/* The bits that the value needs as a signed number. */
static unsigned signed_width(LLVMValueRef value, bool is_signed) {
    if (LLVMIsAZExtInst(value)) return bits_of(operand(value, 0)) + 1;
    return is_signed && LLVMIsASExtInst(value) ? bits_of(operand(value, 0))
                                               : bits_of(value) + !is_signed;
}

static LLVMValueRef to_real(struct unit *unit, LLVMValueRef value, LLVMTypeRef real,
                            bool is_signed) {
    return (is_signed ? LLVMBuildSIToFP : LLVMBuildUIToFP)(unit->builder, value,
                                                           shaped_like(value, real), "");
}

/* The even and the odd lanes are multiplied apart, each in the low half of 64 bits. */
static LLVMValueRef build_high_product(struct unit *unit, LLVMValueRef a, LLVMValueRef multiplier) {
    LLVMBuilderRef builder = unit->builder;
    unsigned lanes = lanes_of(a);
    LLVMTypeRef pairs = LLVMVectorType(int_type(unit, 64), lanes / 2);
    LLVMValueRef both = LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, a, ""), pairs, ""),
                 low_half = const_int(pairs, UINT32_MAX);
    /* The back end looks for the mask in the block of the product. */
    LLVMValueRef factor = LLVMBuildAnd(
        builder, LLVMBuildBitCast(builder, build_splat(unit, multiplier, lanes), pairs, ""),
        low_half, "");
    LLVMValueRef even =
        LLVMBuildMul(builder, LLVMBuildAnd(builder, both, low_half, ""), factor, "");
    LLVMValueRef odd =
        LLVMBuildMul(builder, LLVMBuildLShr(builder, both, const_int(pairs, 32), ""), factor, "");
    int highs[MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++)
        highs[lane] = (int)(lane % 2 * lanes + (lane | 1));
    even = LLVMBuildBitCast(builder, even, LLVMTypeOf(a), "");
    return build_permute(unit, even, LLVMBuildBitCast(builder, odd, LLVMTypeOf(a), ""), highs,
                         lanes);
}

/* Unsigned conversions are slow, so a uniform divisor becomes a multiplier and shifts instead
 * (Granlund and Montgomery, "Division by Invariant Integers using Multiplication"). */
static LLVMValueRef divide_unsigned_words(struct unit *unit, LLVMValueRef a, LLVMValueRef divisor) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = LLVMTypeOf(divisor), wide = int_type(unit, 64);
    unsigned lanes = lanes_of(a);
    LLVMValueRef one = const_i32(unit, 1);
    divisor = build_combine(unit, COMBINE_UNSIGNED_MAX, LLVMBuildFreeze(builder, divisor, ""), one);
    LLVMValueRef zeros = build_simple_intrinsic(
        unit, "llvm.ctlz",
        VALUES(LLVMBuildSub(builder, divisor, one, ""), const_bool(unit, false)));
    LLVMValueRef bits = LLVMBuildSub(builder, const_i32(unit, 32), zeros, ""),
                 long_divisor = LLVMBuildZExt(builder, divisor, wide, "");
    LLVMValueRef excess = LLVMBuildSub(
        builder,
        LLVMBuildShl(builder, const_i64(unit, 1), LLVMBuildZExt(builder, bits, wide, ""), ""),
        long_divisor, "");
    LLVMValueRef multiplier = LLVMBuildUDiv(
        builder, LLVMBuildShl(builder, excess, const_i64(unit, 32), ""), long_divisor, "");
    multiplier = LLVMBuildAdd(builder, LLVMBuildTrunc(builder, multiplier, word, ""), one, "");

    LLVMValueRef high = build_high_product(unit, a, multiplier);
    LLVMValueRef first_shift = build_combine(unit, COMBINE_UNSIGNED_MIN, bits, one);
    LLVMValueRef half = LLVMBuildLShr(builder, LLVMBuildSub(builder, a, high, ""),
                                      build_splat(unit, first_shift, lanes), "");
    return LLVMBuildLShr(builder, LLVMBuildAdd(builder, high, half, ""),
                         build_splat(unit, LLVMBuildSub(builder, bits, first_shift, ""), lanes),
                         "");
}

static LLVMValueRef divide_as_reals(struct widener *w, LLVMValueRef inst, unsigned row,
                                    LLVMValueRef a, bool is_signed, bool is_short) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef real =
        is_short ? LLVMFloatTypeInContext(unit->context) : LLVMDoubleTypeInContext(unit->context);
    LLVMValueRef quotient = to_real(unit, a, real, is_signed), divisor = operand(inst, 1);
    if (shape_of(w->shapes, divisor).kind <= SHAPE_UNIFORM) {
        /* The excess outweighs both roundings, so an exact quotient is not rounded below itself,
         * and is too small to lift any other to the next integer. */
        LLVMValueRef one = const_real(real, is_short ? 1 + 0x1p-21 : 1 + 0x1p-50);
        LLVMValueRef reciprocal = LLVMBuildFDiv(
            builder, one, to_real(unit, scalar_of(w, divisor, row), real, is_signed), "");
        quotient =
            LLVMBuildFMul(builder, quotient, build_splat(unit, reciprocal, w->gang.lanes), "");
    } else {
        quotient = LLVMBuildFDiv(builder, quotient,
                                 to_real(unit, vector_of(w, divisor, row), real, is_signed), "");
    }
    return (is_signed ? LLVMBuildFPToSI : LLVMBuildFPToUI)(builder, quotient, LLVMTypeOf(a), "");
}

LLVMValueRef widen_division(struct widener *w, LLVMValueRef inst, unsigned row) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = opcode_of(inst);
    LLVMValueRef a = vector_of(w, operand(inst, 0), row), b = vector_of(w, operand(inst, 1), row);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    unsigned width =
        MAX(signed_width(operand(inst, 0), is_signed), signed_width(operand(inst, 1), is_signed));
    if (width > 33) {
        LLVMValueRef mask = mask_for(w, shape_of(w->shapes, inst), row);
        return LLVMBuildBinOp(builder, opcode, a,
                              build_masked(unit, mask, b, const_int(LLVMTypeOf(b), 1)), "");
    }

    bool has_multiplier = !is_signed && bits_of(inst) == 32 && width == 33 && w->gang.lanes > 1 &&
                          shape_of(w->shapes, operand(inst, 1)).kind <= SHAPE_UNIFORM;
    LLVMValueRef quotient =
        has_multiplier ? divide_unsigned_words(unit, a, scalar_of(w, operand(inst, 1), row))
                       : divide_as_reals(w, inst, row, a, is_signed, width <= 17);
    if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
    return LLVMBuildSub(builder, a, LLVMBuildMul(builder, quotient, b, ""), "");
}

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

    bool is_short = width <= 17;
    LLVMTypeRef real =
        is_short ? LLVMFloatTypeInContext(unit->context) : LLVMDoubleTypeInContext(unit->context);
    LLVMValueRef quotient = to_real(unit, a, real, is_signed);
    if (shape_of(w->shapes, operand(inst, 1)).kind <= SHAPE_UNIFORM) {
        /* The excess outweighs both roundings, so an exact quotient is not rounded below itself,
         * and is too small to lift any other to the next integer. */
        LLVMValueRef one = const_real(real, is_short ? 1 + 0x1p-21 : 1 + 0x1p-50);
        LLVMValueRef reciprocal = LLVMBuildFDiv(
            builder, one, to_real(unit, scalar_of(w, operand(inst, 1), row), real, is_signed), "");
        quotient =
            LLVMBuildFMul(builder, quotient, build_splat(unit, reciprocal, w->gang.lanes), "");
    } else {
        quotient = LLVMBuildFDiv(builder, quotient, to_real(unit, b, real, is_signed), "");
    }
    quotient =
        (is_signed ? LLVMBuildFPToSI : LLVMBuildFPToUI)(builder, quotient, LLVMTypeOf(a), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
    return LLVMBuildSub(builder, a, LLVMBuildMul(builder, quotient, b, ""), "");
}

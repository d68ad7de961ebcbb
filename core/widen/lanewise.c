/* Operations that have the same form on vectors. */
#include "widen/widen.h"

#include <string.h>

struct lanewise_intrinsic {
    const char *name;
    /* What it is overloaded on: 'r' is the result, a digit that operand, 'e' the result's second
     * field. */
    const char *overloads;
    /* The number of operands that become vectors, if the last one is a constant that stays. */
    unsigned vector_operands;
};

#define PLAIN(name) {"llvm." name, "0", 0}
#define ROUNDING(name) {"llvm." name, "r0", 0}

static const struct lanewise_intrinsic intrinsics[] = {
    PLAIN("fmuladd"),
    PLAIN("fma"),
    PLAIN("sqrt"),
    PLAIN("fabs"),
    PLAIN("copysign"),
    PLAIN("minnum"),
    PLAIN("maxnum"),
    PLAIN("minimum"),
    PLAIN("maximum"),
    PLAIN("minimumnum"),
    PLAIN("maximumnum"),
    PLAIN("floor"),
    PLAIN("ceil"),
    PLAIN("trunc"),
    PLAIN("rint"),
    PLAIN("nearbyint"),
    PLAIN("round"),
    PLAIN("roundeven"),
    PLAIN("canonicalize"),
    PLAIN("smin"),
    PLAIN("smax"),
    PLAIN("umin"),
    PLAIN("umax"),
    PLAIN("ctpop"),
    PLAIN("bswap"),
    PLAIN("bitreverse"),
    PLAIN("fshl"),
    PLAIN("fshr"),
    PLAIN("sadd.sat"),
    PLAIN("uadd.sat"),
    PLAIN("ssub.sat"),
    PLAIN("usub.sat"),
    PLAIN("sadd.with.overflow"),
    PLAIN("uadd.with.overflow"),
    PLAIN("ssub.with.overflow"),
    PLAIN("usub.with.overflow"),
    PLAIN("smul.with.overflow"),
    PLAIN("umul.with.overflow"),
    PLAIN("arithmetic.fence"),
    ROUNDING("lrint"),
    ROUNDING("llrint"),
    ROUNDING("fptosi.sat"),
    ROUNDING("fptoui.sat"),
    ROUNDING("scmp"),
    ROUNDING("ucmp"),
    {"llvm.abs", "0", 1},
    {"llvm.ctlz", "0", 1},
    {"llvm.cttz", "0", 1},
    {"llvm.is.fpclass", "0", 1},
    {"llvm.ldexp", "01", 0},
    {"llvm.frexp", "0e", 0},
};

static const struct lanewise_intrinsic *intrinsic_of(LLVMValueRef call) {
    if (!LLVMIsAIntrinsicInst(call)) return NULL;
    for (unsigned i = 0; i < COUNT_OF(intrinsics); i++)
        if (calls_intrinsic(call, intrinsics[i].name)) return &intrinsics[i];
    return NULL;
}

bool is_lanewise_call(LLVMValueRef call) {
    enum builtin builtin = builtin_of(call);
    return builtin == BUILTIN_RSQRT || builtin == BUILTIN_RCP || intrinsic_of(call);
}

bool has_vector_operation(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    if (opcode == LLVMSelect) return kind_of(operand(inst, 0)) != LLVMVectorTypeKind;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue)
        return kind_of(operand(inst, 0)) == LLVMStructTypeKind && LLVMGetNumIndices(inst) == 1;
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (!has_vector_form(LLVMTypeOf(operand(inst, i)))) return false;
    return opcode == LLVMCall || has_vector_form(LLVMTypeOf(inst));
}

unsigned count_vector_operands(LLVMValueRef inst) {
    if (!LLVMIsACallInst(inst)) return operand_count(inst);
    const struct lanewise_intrinsic *intrinsic = intrinsic_of(inst);
    return intrinsic && intrinsic->vector_operands ? intrinsic->vector_operands
                                                   : LLVMGetNumArgOperands(inst);
}

static LLVMValueRef build_lanewise_call(struct unit *unit, LLVMValueRef call,
                                        const LLVMValueRef *operands, unsigned lanes) {
    LLVMValueRef arguments[MOST_LANEWISE_OPERANDS];
    const struct lanewise_intrinsic *intrinsic = intrinsic_of(call);
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = i < count_vector_operands(call) ? operands[i] : operand(call, i);
    LLVMTypeRef result = wide_type(unit, LLVMTypeOf(call), lanes), overloads[2];
    if (!intrinsic) return build_builtin(unit, builtin_of(call), result, arguments, count);
    unsigned overload_count = strlen(intrinsic->overloads);
    for (unsigned i = 0; i < overload_count; i++) {
        char which = intrinsic->overloads[i];
        overloads[i] = which == 'r'   ? result
                       : which == 'e' ? LLVMStructGetTypeAtIndex(result, 1)
                                      : LLVMTypeOf(arguments[which - '0']);
    }
    return build_intrinsic(unit, intrinsic->name, overloads, overload_count, arguments, count);
}

static LLVMValueRef build_operation(struct unit *unit, LLVMValueRef inst,
                                    const LLVMValueRef *operands, unsigned lanes) {
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = opcode_of(inst);
    LLVMValueRef first = operands[0], second = operands[1];
    switch (opcode) {
    case LLVMCall: return build_lanewise_call(unit, inst, operands, lanes);
    case LLVMSelect: return build_blend(unit, first, second, operands[2]);
    case LLVMICmp: return LLVMBuildICmp(builder, LLVMGetICmpPredicate(inst), first, second, "");
    case LLVMFCmp: return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(inst), first, second, "");
    case LLVMFNeg: return LLVMBuildFNeg(builder, first, "");
    case LLVMFreeze: return LLVMBuildFreeze(builder, first, "");
    case LLVMExtractValue:
        return LLVMBuildExtractValue(builder, first, LLVMGetIndices(inst)[0], "");
    case LLVMInsertValue:
        return LLVMBuildInsertValue(builder, first, second, LLVMGetIndices(inst)[0], "");
    default:
        return second ? LLVMBuildBinOp(builder, opcode, first, second, "")
                      : LLVMBuildCast(builder, opcode, first, shaped_like(first, LLVMTypeOf(inst)),
                                      "");
    }
}

bool is_wrapping_operation(LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl;
}

LLVMValueRef build_lanewise(struct unit *unit, LLVMValueRef inst, LLVMValueRef *operands,
                            unsigned lanes) {
    LLVMValueRef result = build_operation(unit, inst, operands, lanes);
    if (opcode_of(result) != opcode_of(inst)) return result;
    if (is_wrapping_operation(inst)) {
        LLVMSetNSW(result, LLVMGetNSW(inst));
        LLVMSetNUW(result, LLVMGetNUW(inst));
    }
    if (LLVMCanValueUseFastMathFlags(inst) && LLVMCanValueUseFastMathFlags(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(inst));
    return result;
}

/* Uniform operands stay scalar, which lets the back end see a common base. */
static LLVMValueRef vector_or_scalar(const struct widener *w, LLVMValueRef value, unsigned row) {
    return shape_of(w->shapes, value).kind <= SHAPE_UNIFORM ? scalar_of(w, value, row)
                                                            : vector_of(w, value, row);
}

static LLVMValueRef widen_element_address(struct widener *w, LLVMValueRef inst, unsigned row) {
    unsigned count = operand_count(inst);
    LLVMValueRef *operands = new_array(w->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) operands[i] = vector_or_scalar(w, operand(inst, i), row);
    return LLVMBuildGEP2(w->unit->builder, LLVMGetGEPSourceElementType(inst), operands[0],
                         operands + 1, count - 1, "");
}

LLVMValueRef widen_operation(struct widener *w, LLVMValueRef inst, unsigned row) {
    if (LLVMIsAGetElementPtrInst(inst)) return widen_element_address(w, inst, row);
    if (is_trapping_division(inst)) return widen_division(w, inst, row);
    LLVMValueRef operands[MOST_LANEWISE_OPERANDS] = {0};
    for (unsigned i = 0; i < count_vector_operands(inst); i++)
        operands[i] = (LLVMIsASelectInst(inst) && i == 0 ? vector_or_scalar
                                                         : vector_of)(w, operand(inst, i), row);
    return build_lanewise(w->unit, inst, operands, w->gang.lanes);
}

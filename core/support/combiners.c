#include "support/combiners.h"

#include <math.h>

static bool is_multiply_add(LLVMValueRef inst) {
    return calls_intrinsic(inst, "llvm.fmuladd") || calls_intrinsic(inst, "llvm.fma");
}

bool combiner_of(LLVMValueRef inst, enum combiner *combiner) {
    static const struct {
        const char *intrinsic;
        LLVMOpcode opcode;
        enum combiner combiner;
    } forms[] = {
        {NULL, LLVMAdd, COMBINE_ADD},
        {NULL, LLVMSub, COMBINE_ADD},
        {NULL, LLVMFAdd, COMBINE_ADD},
        {NULL, LLVMFSub, COMBINE_ADD},
        {NULL, LLVMMul, COMBINE_MUL},
        {NULL, LLVMFMul, COMBINE_MUL},
        {NULL, LLVMAnd, COMBINE_AND},
        {NULL, LLVMOr, COMBINE_OR},
        {NULL, LLVMXor, COMBINE_XOR},
        {"llvm.smin", LLVMCall, COMBINE_MIN},
        {"llvm.smax", LLVMCall, COMBINE_MAX},
        {"llvm.minnum", LLVMCall, COMBINE_MIN},
        {"llvm.maxnum", LLVMCall, COMBINE_MAX},
        {"llvm.minimumnum", LLVMCall, COMBINE_MIN},
        {"llvm.maximumnum", LLVMCall, COMBINE_MAX},
        {"llvm.umin", LLVMCall, COMBINE_UNSIGNED_MIN},
        {"llvm.umax", LLVMCall, COMBINE_UNSIGNED_MAX},
    };
    *combiner = COMBINE_ADD;
    for (unsigned i = 0; i < COUNT_OF(forms); i++)
        if (opcode_of(inst) == forms[i].opcode &&
            (!forms[i].intrinsic || calls_intrinsic(inst, forms[i].intrinsic))) {
            *combiner = forms[i].combiner;
            return true;
        }
    return is_multiply_add(inst);
}

bool accumulates_into(LLVMValueRef inst, unsigned position) {
    if (is_multiply_add(inst)) return position == 2;
    return position == 0 || (opcode_of(inst) != LLVMSub && opcode_of(inst) != LLVMFSub);
}

bool atomic_for_combiner(enum combiner combiner, LLVMTypeRef type, LLVMAtomicRMWBinOp *operation) {
    static const LLVMAtomicRMWBinOp on_integers[] = {
        [COMBINE_ADD] = LLVMAtomicRMWBinOpAdd,
        [COMBINE_AND] = LLVMAtomicRMWBinOpAnd,
        [COMBINE_OR] = LLVMAtomicRMWBinOpOr,
        [COMBINE_XOR] = LLVMAtomicRMWBinOpXor,
        [COMBINE_MIN] = LLVMAtomicRMWBinOpMin,
        [COMBINE_MAX] = LLVMAtomicRMWBinOpMax,
        [COMBINE_UNSIGNED_MIN] = LLVMAtomicRMWBinOpUMin,
        [COMBINE_UNSIGNED_MAX] = LLVMAtomicRMWBinOpUMax,
    };
    static const LLVMAtomicRMWBinOp on_floats[COUNT_OF(on_integers)] = {
        [COMBINE_ADD] = LLVMAtomicRMWBinOpFAdd,
        [COMBINE_MIN] = LLVMAtomicRMWBinOpFMin,
        [COMBINE_MAX] = LLVMAtomicRMWBinOpFMax,
    };
    *operation = (is_floating(type) ? on_floats : on_integers)[combiner];
    /* The gaps in the tables. */
    return *operation != LLVMAtomicRMWBinOpXchg;
}

LLVMValueRef build_combine(struct unit *unit, enum combiner combiner, LLVMValueRef a,
                           LLVMValueRef b) {
    bool floating = is_floating(LLVMTypeOf(a));
    const char *intrinsic = "llvm.umax";
    switch (combiner) {
    case COMBINE_ADD: return LLVMBuildBinOp(unit->builder, floating ? LLVMFAdd : LLVMAdd, a, b, "");
    case COMBINE_MUL: return LLVMBuildBinOp(unit->builder, floating ? LLVMFMul : LLVMMul, a, b, "");
    case COMBINE_AND: return LLVMBuildAnd(unit->builder, a, b, "");
    case COMBINE_OR: return LLVMBuildOr(unit->builder, a, b, "");
    case COMBINE_XOR: return LLVMBuildXor(unit->builder, a, b, "");
    case COMBINE_MIN: intrinsic = floating ? "llvm.minnum" : "llvm.smin"; break;
    case COMBINE_MAX: intrinsic = floating ? "llvm.maxnum" : "llvm.smax"; break;
    case COMBINE_UNSIGNED_MIN: intrinsic = "llvm.umin"; break;
    case COMBINE_UNSIGNED_MAX: break;
    }
    return build_intrinsic(unit, intrinsic, TYPES(LLVMTypeOf(a)), VALUES(a, b));
}

LLVMValueRef identity_of(enum combiner combiner, LLVMTypeRef type) {
    /* Adding +0 would turn a sum of -0 into +0; minnum and maxnum ignore a NaN. */
    if (is_floating(type))
        return const_real(type, combiner == COMBINE_ADD ? -0.0 : combiner == COMBINE_MUL ? 1 : NAN);
    switch (combiner) {
    case COMBINE_MUL: return const_int(type, 1);
    case COMBINE_AND:
    case COMBINE_UNSIGNED_MIN: return LLVMConstAllOnes(type);
    case COMBINE_MIN: return LLVMConstNot(identity_of(COMBINE_MAX, type));
    case COMBINE_MAX: return const_sign_bit(type);
    default: return LLVMConstNull(type);
    }
}

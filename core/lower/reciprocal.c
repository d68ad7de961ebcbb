/* ls_rsqrt and ls_rcp. AVX-512's estimate needs one step to come within 2 ULP. The older one needs
 * a longer step and takes subnormal numbers for 0, which makes it slower than dividing. */
#include "front/builtins.h"
#include "lower/lower.h"

static LLVMValueRef fused(struct unit *unit, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
    return build_simple_intrinsic(unit, "llvm.fma", VALUES(a, b, c));
}

static LLVMValueRef divide(struct unit *unit, LLVMValueRef x, bool of_root) {
    if (of_root) x = build_simple_intrinsic(unit, "llvm.sqrt", VALUES(x));
    return LLVMBuildFDiv(unit->builder, const_real(LLVMTypeOf(x), 1), x, "");
}

/* The estimate has 14 bits. Where it is 0 or infinite it is right, and the error is not a number,
 * or is infinite. */
static LLVMValueRef refine_estimate(struct unit *unit, LLVMValueRef x, bool of_root) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef estimate = build_intrinsic(
        unit, of_root ? "llvm.x86.avx512.rsqrt14.ps.512" : "llvm.x86.avx512.rcp14.ps.512", NULL, 0,
        VALUES(x, LLVMConstNull(type), const_int(int_type(unit, 16), -1)));
    LLVMValueRef product = of_root ? LLVMBuildFMul(builder, x, estimate, "") : x;
    LLVMValueRef error =
        fused(unit, LLVMBuildFNeg(builder, product, ""), estimate, const_real(type, 1));
    LLVMValueRef refined = fused(
        unit, of_root ? LLVMBuildFMul(builder, estimate, const_real(type, 0.5), "") : estimate,
        error, estimate);
    return LLVMBuildSelect(builder,
                           LLVMBuildFCmp(builder, LLVMRealOGT, error, const_real(type, -1), ""),
                           refined, estimate, "");
}

void lower_reciprocal(struct unit *unit, LLVMValueRef call) {
    enum { ESTIMATE_LANES = 16 };
    LLVMValueRef x = operand(call, 0), pieces[MAX_LANES];
    bool of_root = builtin_of(call) == BUILTIN_RSQRT;
    unsigned count = unit->isa->level == ISA_AVX512 && kind_of(x) == LLVMVectorTypeKind
                         ? lanes_of(x) / ESTIMATE_LANES
                         : 0;
    for (unsigned i = 0; i < count; i++)
        pieces[i] = refine_estimate(
            unit, build_slice(unit, x, ESTIMATE_LANES, (int)i * ESTIMATE_LANES, 1), of_root);
    replace_instruction(call, count ? build_concatenation(unit, pieces, count)
                                    : divide(unit, x, of_root));
}

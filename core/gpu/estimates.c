/* Puts the GPU's estimating instructions where the math library asks for them, and where ls_rsqrt
 * can do without its scaling of subnormal numbers. */
#include "gpu/gpu.h"
#include "math/bitcode.h"

#include <float.h>

enum { DEEPEST_SUM = 6 };

static double least_value(LLVMValueRef value, unsigned depth);

static double least_product(LLVMValueRef product) {
    return operand(product, 0) == operand(product, 1) ? 0 : -1;
}

/* For a sum of squares and constants, a bound below it, unless it is NaN. Else negative. */
static double least_value(LLVMValueRef value, unsigned depth) {
    LLVMBool is_inexact;
    if (LLVMIsAConstantFP(value)) return LLVMConstRealGetDouble(value, &is_inexact);
    if (opcode_of(value) == LLVMFMul) return least_product(value);
    bool is_fused = calls_intrinsic(value, "llvm.fmuladd");
    if (!depth || (!is_fused && opcode_of(value) != LLVMFAdd)) return -1;
    double a = is_fused ? least_product(value) : least_value(operand(value, 0), depth - 1);
    double b = least_value(operand(value, 1 + is_fused), depth - 1);
    return a >= 0 && b >= 0 ? MAX(a, b) : -1;
}

static const char *estimate_for(const struct estimates *estimates, LLVMValueRef call) {
    if (builtin_of(call) == BUILTIN_RSQRT)
        return least_value(operand(call, 0), DEEPEST_SUM) >= FLT_MIN ? estimates->rsqrt : NULL;
    const char *name = name_of(callee_of(call));
    if (strcmp(name, MATH_PREFIX "estimate_exp2") == 0) return estimates->exp2;
    return strcmp(name, MATH_PREFIX "estimate_rcp") == 0 ? estimates->rcp : NULL;
}

void lower_estimates(struct unit *unit, const struct estimates *estimates) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) {
            const char *intrinsic = callee_of(inst) ? estimate_for(estimates, inst) : NULL;
            if (!intrinsic) continue;
            build_before(unit, inst);
            LLVMValueRef x = operand(inst, 0);
            replace_instruction(inst, build_named_call(unit, intrinsic, LLVMTypeOf(x), &x, 1));
        }
}

/* LLVM 22 takes the low 16 bits of a shifted product of two shorts for a shifted `pmulhw`, even if
 * the product has 64 bits, and so loses its sign. A fence, which costs nothing, hides the product.
 */
#include "lower/lower.h"
#include "support/vectors.h"

static bool shifts_wide_product(LLVMValueRef inst) {
    return (opcode_of(inst) == LLVMLShr || opcode_of(inst) == LLVMAShr) &&
           kind_of(inst) == LLVMVectorTypeKind && opcode_of(operand(inst, 0)) == LLVMMul &&
           LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(inst))) == 64;
}

void fence_high_products(struct unit *unit) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) {
            if (!shifts_wide_product(inst)) continue;
            build_before(unit, inst);
            LLVMSetOperand(inst, 0, build_fence(unit, operand(inst, 0)));
        }
}

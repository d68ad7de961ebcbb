/* Compute the address of a gang of one as a scalar. LLVM turns a vector of one pointer into a
 * pointer with a bitcast, and its alias analysis then crashes on the vector index behind that. */
#include "lower/lower.h"

static bool is_single_vector(LLVMValueRef value) {
    return kind_of(value) == LLVMVectorTypeKind && lanes_of(value) == 1;
}

static void scalarise_address(struct unit *unit, LLVMValueRef address) {
    unsigned count = operand_count(address);
    LLVMValueRef *operands = new_array(unit->arena, LLVMValueRef, count);
    build_before(unit, address);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef source = operand(address, i);
        operands[i] = is_single_vector(source) ? build_get_lane(unit, source, 0) : source;
    }
    LLVMValueRef scalar = LLVMBuildGEP2(unit->builder, LLVMGetGEPSourceElementType(address),
                                        operands[0], operands + 1, count - 1, "");
    replace_instruction(address, build_splat(unit, scalar, 1));
}

void scalarise_single_addresses(struct unit *unit) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (LLVMIsAGetElementPtrInst(inst) && is_single_vector(inst))
                scalarise_address(unit, inst);
}

#include "pipeline/conventions.h"
#include "support/symbols.h"

static bool is_wide_vector(struct unit *unit, LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind && size_of(unit, type) > 16;
}

static void check_signature(struct unit *unit, LLVMValueRef blamed, LLVMTypeRef signature) {
    unsigned count = LLVMCountParamTypes(signature);
    LLVMTypeRef types[count + 1];
    LLVMGetParamTypes(signature, types);
    types[count] = LLVMGetReturnType(signature);
    for (unsigned i = 0; i <= count; i++) {
        if (!is_wide_vector(unit, types[i])) continue;
        report_error(unit, blamed,
                     "how a vector of more than 16 bytes is passed depends on the "
                     "instruction set; pass a pointer, or pick the set with -march");
        return;
    }
}

void check_conventions(struct unit *unit) {
    for_each_function (function, unit->module) {
        if (is_entry(function)) check_signature(unit, function, LLVMGlobalGetValueType(function));
        for_each_instruction (inst, function) {
            LLVMValueRef callee = callee_of(inst);
            if (LLVMIsACallInst(inst) &&
                (!callee || (LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee))))
                check_signature(unit, inst, LLVMGetCalledFunctionType(inst));
        }
    }
}

/* Turn locals into SSA values. */
#include "analysis/effects.h"
#include "normalise/normalise.h"

/* SROA does not see a local's life start anew, and would carry its old contents round a loop. */
void split_locals(struct unit *unit, LLVMValueRef function) {
    for_each_instruction (inst, function) {
        if (!calls_intrinsic(inst, "llvm.lifetime.start") ||
            !is_fixed_alloca(local_of_lifetime(inst)) ||
            is_scalar(LLVMGetAllocatedType(local_of_lifetime(inst))))
            continue;
        build_before(unit, inst);
        build_forgetting(unit, local_of_lifetime(inst));
    }
    run_function_passes(unit, function, "sroa");
    for_each_instruction (inst, function)
        if (is_forgetting_fill(inst)) LLVMInstructionEraseFromParent(inst);
}

void promote_locals(struct unit *unit) {
    for_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function) || is_scalar_only(function)) continue;
        /* Clang passes small structs as vectors, which SROA would keep whole. */
        run_function_passes(unit, function, "scalarizer<load-store>");
        split_locals(unit, function);
        if (expand_copies(unit, function)) split_locals(unit, function);
        run_function_passes(unit, function, "scalarizer<load-store>,instsimplify,adce");
    }
    run_module_passes(unit, "cgscc(function-attrs)");
}

/* Take out the checks that the compiler adds for UBSan and -ftrapv. Each is a second use of a
 * value, and so would turn a reduction or a running sum into an error. */
#include "front/front.h"
#include "support/edit.h"

static bool reports_failure(LLVMBasicBlockRef block) {
    for_each_in_block (inst, block)
        if (callee_of(inst))
            return calls_intrinsic(inst, "llvm.ubsantrap") ||
                   starts_with(name_of(callee_of(inst)), "__ubsan_handle_");
        else if (LLVMIsACallInst(inst) || (LLVMIsAStoreInst(inst) && LLVMGetVolatile(inst)))
            break;
    return false;
}

static LLVMOpcode checked_operation(LLVMValueRef inst) {
    static const struct {
        const char *name;
        LLVMOpcode opcode;
    } operations[] = {{"llvm.sadd.with.overflow", LLVMAdd}, {"llvm.uadd.with.overflow", LLVMAdd},
                      {"llvm.ssub.with.overflow", LLVMSub}, {"llvm.usub.with.overflow", LLVMSub},
                      {"llvm.smul.with.overflow", LLVMMul}, {"llvm.umul.with.overflow", LLVMMul}};
    for (unsigned i = 0; i < COUNT_OF(operations); i++)
        if (calls_intrinsic(inst, operations[i].name)) return operations[i].opcode;
    return 0;
}

static bool drop_branch(struct unit *unit, LLVMBasicBlockRef block) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned way = 0; LLVMIsABranchInst(jump) && LLVMIsConditional(jump) && way < 2; way++)
        if (reports_failure(LLVMGetSuccessor(jump, way))) {
            keep_only_edge(unit, block, LLVMGetSuccessor(jump, !way));
            return true;
        }
    return false;
}

static void use_plain_result(struct unit *unit, LLVMValueRef inst) {
    if (!LLVMIsAExtractValueInst(inst) || LLVMGetIndices(inst)[0]) return;
    LLVMValueRef call = operand(inst, 0);
    if (!checked_operation(call)) return;
    build_before(unit, inst);
    replace_instruction(inst, LLVMBuildBinOp(unit->builder, checked_operation(call),
                                             operand(call, 0), operand(call, 1), ""));
}

void drop_checks(struct unit *unit) {
    for_each_function (function, unit->module) {
        bool had_checks = false;
        for_each_block (block, function) had_checks |= drop_branch(unit, block);
        if (!had_checks) continue;
        for_each_instruction (inst, function) use_plain_result(unit, inst);
        run_function_passes(unit, function, "unreachableblockelim,dce");
    }
}

/* Make each break, continue, goto and return a direct jump again.
 * Clang leads them through the end of each scope that they leave: it stores a number in a local,
 * and switches on it there. Once the lifetime markers are gone, those blocks do nothing else.
 * LLVM's jump threading would mend that too, but it also copies blocks, and two copies of one
 * store would no longer act in iteration order. */
#include "front/front.h"
#include "support/edit.h"

enum { MAX_SCOPES_LEFT = 1024 };

static LLVMBasicBlockRef case_for(LLVMValueRef choice, LLVMValueRef number) {
    for (unsigned i = 1; i < LLVMGetNumSuccessors(choice); i++)
        if (LLVMGetSwitchCaseValue(choice, i) == number) return LLVMGetSuccessor(choice, i);
    return LLVMGetSwitchDefaultDest(choice);
}

static bool is_plain_jump(LLVMValueRef inst) {
    return LLVMIsABranchInst(inst) && !LLVMIsConditional(inst);
}

/* Where control gets from `block` through blocks that only switch on `slot`, or null. */
static LLVMBasicBlockRef destination(LLVMBasicBlockRef block, LLVMValueRef slot,
                                     LLVMValueRef number) {
    LLVMBasicBlockRef found = NULL;
    for (unsigned step = 0; step < MAX_SCOPES_LEFT; step++) {
        LLVMValueRef first = LLVMGetFirstInstruction(block), second = LLVMGetNextInstruction(first);
        if (is_plain_jump(first)) {
            block = LLVMGetSuccessor(first, 0);
        } else if (LLVMIsALoadInst(first) && operand(first, 0) == slot &&
                   LLVMTypeOf(first) == LLVMTypeOf(number) && LLVMIsASwitchInst(second) &&
                   operand(second, 0) == first && !LLVMGetNextUse(LLVMGetFirstUse(first))) {
            block = case_for(second, number);
            if (!LLVMIsAPHINode(LLVMGetFirstInstruction(block))) found = block;
        } else {
            break;
        }
    }
    return found;
}

static void straighten_jump(LLVMBasicBlockRef block) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block),
                 store = LLVMGetPreviousInstruction(jump);
    if (!is_plain_jump(jump) || !LLVMIsAStoreInst(store) || !LLVMIsAConstantInt(operand(store, 0)))
        return;
    LLVMValueRef slot = operand(store, 1);
    if (!starts_with(name_of(slot), "cleanup.dest")) return;
    LLVMBasicBlockRef target = destination(LLVMGetSuccessor(jump, 0), slot, operand(store, 0));
    if (target) LLVMSetSuccessor(jump, 0, target);
}

void straighten_jumps(struct unit *unit) {
    for_each_function (function, unit->module) {
        for_each_instruction (inst, function)
            if (calls_intrinsic(inst, "llvm.lifetime")) LLVMInstructionEraseFromParent(inst);
        for_each_block (block, function) straighten_jump(block);
    }
    run_module_passes(unit,
                      "function(unreachableblockelim,lower-expect,lower-constant-intrinsics)");
}

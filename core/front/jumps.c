/* Make each break, continue, goto and return a direct jump again.
 * Clang leads them through the end of each scope that they leave: it stores a number in a local,
 * and switches on it there. Once the lifetime markers are gone, those blocks do little else.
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

/* The end of a scope with a variable-length array starts by freeing that. */
static bool frees_stack(LLVMValueRef first) {
    LLVMValueRef second = LLVMGetNextInstruction(first);
    return LLVMIsALoadInst(first) && calls_intrinsic(second, "llvm.stackrestore") &&
           operand(second, 0) == first;
}

struct destination {
    LLVMBasicBlockRef block;
    /* The loads of the stack pointers that are restored on the way. */
    value_list stacks;
};

/* Where control gets from `block` through blocks that only switch on `slot`; no block if nowhere.
 */
static struct destination find_destination(struct unit *unit, LLVMBasicBlockRef block,
                                           LLVMValueRef slot, LLVMValueRef number) {
    struct destination found = {0};
    value_list stacks = {0};
    for (unsigned step = 0; step < MAX_SCOPES_LEFT; step++) {
        LLVMValueRef first = LLVMGetFirstInstruction(block);
        for (; frees_stack(first); first = LLVMGetNextInstruction(LLVMGetNextInstruction(first)))
            push(unit->arena, stacks, first);
        LLVMValueRef second = LLVMGetNextInstruction(first);
        if (is_plain_jump(first)) {
            block = LLVMGetSuccessor(first, 0);
        } else if (LLVMIsALoadInst(first) && operand(first, 0) == slot &&
                   LLVMTypeOf(first) == LLVMTypeOf(number) && LLVMIsASwitchInst(second) &&
                   operand(second, 0) == first && !LLVMGetNextUse(LLVMGetFirstUse(first))) {
            block = case_for(second, number);
            if (!LLVMIsAPHINode(LLVMGetFirstInstruction(block)))
                found = (struct destination){block, stacks};
        } else {
            break;
        }
    }
    return found;
}

static void straighten_jump(struct unit *unit, LLVMBasicBlockRef block) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block),
                 store = LLVMGetPreviousInstruction(jump);
    if (!is_plain_jump(jump) || !LLVMIsAStoreInst(store) || !LLVMIsAConstantInt(operand(store, 0)))
        return;
    LLVMValueRef slot = operand(store, 1);
    if (!starts_with(name_of(slot), "cleanup.dest")) return;
    struct destination target =
        find_destination(unit, LLVMGetSuccessor(jump, 0), slot, operand(store, 0));
    if (!target.block) return;
    build_before(unit, jump);
    for_each (stack, target.stacks)
        build_call(
            unit, callee_of(LLVMGetNextInstruction(*stack)),
            VALUES(LLVMBuildLoad2(unit->builder, LLVMTypeOf(*stack), operand(*stack, 0), "")));
    LLVMSetSuccessor(jump, 0, target.block);
}

void straighten_jumps(struct unit *unit) {
    for_each_function (function, unit->module) {
        for_each_instruction (inst, function)
            if (calls_intrinsic(inst, "llvm.lifetime")) LLVMInstructionEraseFromParent(inst);
        for_each_block (block, function) straighten_jump(unit, block);
    }
    run_module_passes(unit,
                      "function(unreachableblockelim,lower-expect,lower-constant-intrinsics)");
}

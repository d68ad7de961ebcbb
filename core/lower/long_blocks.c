/* Masks turn a long function into one block, and many of LLVM's passes take quadratic time over a
 * block. This cuts such a function at intervals with an empty `asm goto`, which nothing merges. */
#include "lower/lower.h"
#include "support/edit.h"

#include <llvm-c/Support.h>

/* In instructions. */
enum { LONGEST_UNCUT_FUNCTION = 20000, PIECE = 1000 };

static void cut_before(struct unit *unit, LLVMValueRef inst) {
    LLVMBasicBlockRef head = block_of(inst), tail = split_before(unit, inst);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(unit, head);
    LLVMTypeRef type = LLVMFunctionType(void_type(unit), NULL, 0, false);
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef cut =
        LLVMBuildCallBr(unit->builder, type, nothing, tail, NULL, 0, NULL, 0, NULL, 0, "");
    LLVMAddCallSiteAttribute(cut, LLVMAttributeFunctionIndex, make_attribute(unit, "memory", 0));
}

static void cut_function(struct unit *unit, LLVMValueRef function) {
    value_list cuts = {0};
    unsigned length = 0;
    for_each_instruction (inst, function) {
        /* The fixed locals must stay in the first block. */
        if (is_fixed_alloca(inst)) cuts.count = 0;
        if (!LLVMIsAPHINode(inst) && !LLVMIsAAllocaInst(inst) && ++length % PIECE == 0)
            push(unit->arena, cuts, inst);
    }
    /* From the end, so that each instruction moves once. */
    while (length > LONGEST_UNCUT_FUNCTION && cuts.count) cut_before(unit, cuts.at[--cuts.count]);
}

void cut_long_blocks(struct unit *unit) {
    /* Below this many blocks, CodeGenPrepare starts again after each change. Its default is 10,000,
     * which takes minutes. */
    static const char *const options[] = {"lockstep", "-cgpp-huge-func=300"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    for_each_function (function, unit->module) cut_function(unit, function);
}

/* LLVM 22 may move a prologue past an early exit, and its loop of stack probes then overwrites a
 * register that is already in use. A use of the frame in the first block keeps the prologue there.
 */
#include "lower/lower.h"
#include "support/edit.h"

void anchor_prologues(struct unit *unit) {
    for_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function) || !string_attribute(function, "probe-stack")) continue;
        build_before(unit, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
        LLVMTypeRef byte = int_type(unit, 8);
        LLVMValueRef anchor = build_local(unit, byte, "anchor");
        LLVMSetVolatile(LLVMBuildStore(unit->builder, LLVMConstNull(byte), anchor), true);
    }
}

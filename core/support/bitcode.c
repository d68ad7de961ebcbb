#include "support/bitcode.h"

#include <assert.h>
#include <llvm-c/BitReader.h>

LLVMModuleRef open_bitcode(const struct unit *unit, const char *start, const char *end) {
    LLVMMemoryBufferRef bytes =
        LLVMCreateMemoryBufferWithMemoryRange(start, (uintptr_t)end - (uintptr_t)start, "", false);
    LLVMModuleRef module;
    bool failed = LLVMGetBitcodeModuleInContext2(unit->context, bytes, &module);
    assert(!failed);
    LLVMSetTarget(module, LLVMGetTarget(unit->module));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(unit->module));
    return module;
}

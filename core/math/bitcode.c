#include "math/bitcode.h"

#include "support/ir.h"

#include <assert.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

__asm__(".pushsection .rodata\n"
        ".balign 4\n"
        "math_bitcode: .incbin \"" MATH_BITCODE "\"\n"
        "math_bitcode_end:\n"
        ".popsection");
extern const char math_bitcode[] __attribute__((visibility("hidden")));
extern const char math_bitcode_end[] __attribute__((visibility("hidden")));

static void state_fact(const struct unit *unit, LLVMModuleRef library, const char *name,
                       bool value) {
    LLVMValueRef fact = LLVMGetNamedGlobal(library, name);
    if (!fact) return; /* The Clang that compiled the library had no use for it. */
    LLVMSetInitializer(fact, const_i32(unit, value));
    LLVMSetLinkage(fact, LLVMPrivateLinkage);
}

LLVMModuleRef open_math_library(struct unit *unit) {
    size_t size = (uintptr_t)math_bitcode_end - (uintptr_t)math_bitcode;
    LLVMMemoryBufferRef bytes = LLVMCreateMemoryBufferWithMemoryRange(math_bitcode, size, "", 0);
    LLVMModuleRef library;
    bool failed = LLVMGetBitcodeModuleInContext2(unit->context, bytes, &library);
    assert(!failed);
    LLVMSetTarget(library, LLVMGetTarget(unit->module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(unit->module));

    const struct isa *isa = unit->isa;
    state_fact(unit, library, MATH_PREFIX "has_fma", unit->has_fma);
    state_fact(unit, library, MATH_PREFIX "has_rounding", !isa || isa->level != ISA_SSE2);
    state_fact(unit, library, MATH_PREFIX "has_ldexp", isa && isa->level == ISA_AVX512);
    state_fact(unit, library, MATH_PREFIX "is_x86", starts_with(unit->host->triple, "x86"));
    return library;
}

void link_math_library(struct unit *unit, LLVMModuleRef library) {
    for_each_function (function, library) {
        if (LLVMIsDeclaration(function)) continue;
        set_string_attribute(function, "lockstep-math", "");
        /* The linker takes a function of this linkage only if it is needed. */
        if (LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
    bool failed = LLVMLinkModules2(unit->module, library);
    assert(!failed);

    for_each_function (function, unit->module) {
        if (!string_attribute(function, "lockstep-math")) continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        /* Drops what the facts rule out, before it is copied into each caller. */
        run_function_passes(unit, function, "instsimplify,simplifycfg,adce");
    }
}

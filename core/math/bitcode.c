#include "math/bitcode.h"

#include "support/bitcode.h"
#include "support/ir.h"

#include <assert.h>
#include <llvm-c/Linker.h>

EMBED_BITCODE(math_bitcode, MATH_BITCODE);

static void state_fact(const struct unit *unit, LLVMModuleRef library, const char *name,
                       bool value) {
    LLVMValueRef fact = LLVMGetNamedGlobal(library, name);
    if (!fact) return; /* The library, as it was compiled, has no use for it. */
    LLVMSetInitializer(fact, const_i32(unit, value));
    LLVMSetLinkage(fact, LLVMPrivateLinkage);
}

LLVMModuleRef open_math_library(struct unit *unit) {
    LLVMModuleRef library = open_bitcode(unit, math_bitcode, math_bitcode_end);
    const struct isa *isa = unit->isa;
    state_fact(unit, library, MATH_PREFIX "has_fma", unit->has_fma);
    state_fact(unit, library, MATH_PREFIX "has_rounding", !isa || isa->level != ISA_SSE2);
    state_fact(unit, library, MATH_PREFIX "has_ldexp", isa && isa->level == ISA_AVX512);
    state_fact(unit, library, MATH_PREFIX "is_x86", is_x86(unit->host->triple));
    state_fact(unit, library, MATH_PREFIX "has_estimates", unit->has_estimates);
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

/* Every difference between the versions of LLVM. The core is written for 22. It is built for 19
 * only as a part of that Clang's adapter, whose llvm_19.cpp defines what is declared here. */
#ifndef LOCKSTEP_LLVM_VERSIONS_H
#define LOCKSTEP_LLVM_VERSIONS_H

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

/* In 19, scopes and fences are built for NVIDIA's alone. */
#define SUPPORTS_AMD_GPUS (LLVM_VERSION_MAJOR > 19)

#define NVVM_EX2_FTZ                                                                               \
    (LLVM_VERSION_MAJOR > 19 ? "llvm.nvvm.ex2.approx.ftz.f32" : "llvm.nvvm.ex2.approx.ftz.f")

#if LLVM_VERSION_MAJOR == 19
LLVM_C_EXTERN_C_BEGIN

/* LLVM's own function does not know the pass unreachableblockelim by name. */
#define LLVMRunPasses run_passes_on_module
LLVMErrorRef run_passes_on_module(LLVMModuleRef module, const char *passes,
                                  LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef options);
LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef function, const char *passes,
                                     LLVMTargetMachineRef machine,
                                     LLVMPassBuilderOptionsRef options);
LLVMValueRef LLVMGetSwitchCaseValue(LLVMValueRef choice, unsigned successor);
LLVMBool LLVMParseIRInContext2(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                               LLVMModuleRef *module, char **message);
LLVMBool LLVMIsAtomic(LLVMValueRef inst);
unsigned LLVMGetSyncScopeID(LLVMContextRef context, const char *name, size_t length);
LLVMValueRef LLVMBuildFenceSyncScope(LLVMBuilderRef builder, LLVMAtomicOrdering ordering,
                                     unsigned scope, const char *name);

/* Gives an atomic instruction of GPU code its scope. Returns it, or what has replaced it. */
LLVMValueRef limit_to_scope(LLVMValueRef inst, unsigned scope);
/* Builds an intrinsic that has another name or other operands here. Null for all the rest. */
LLVMValueRef build_changed_intrinsic(LLVMBuilderRef builder, const char *name,
                                     LLVMValueRef *arguments);

LLVM_C_EXTERN_C_END
#else
#define limit_to_scope(inst, scope) (LLVMSetAtomicSyncScopeID(inst, scope), (inst))
#define build_changed_intrinsic(builder, name, arguments) NULL
#endif

/* In 19 a size comes first. */
static inline LLVMValueRef local_of_lifetime(LLVMValueRef marker) {
    return LLVMGetOperand(marker, LLVMGetNumArgOperands(marker) - 1);
}

#endif

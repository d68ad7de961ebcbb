/* The core's interface to a compiler that is built on LLVM, and hands over its own module. */
#ifndef LOCKSTEP_HOST_H
#define LOCKSTEP_HOST_H

#include "core.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How the texts of `annotate` attributes start. On a function, the whole text is KEY=VALUE, and
 * gives it that attribute in the IR. On a local, it is the announcement of docs/ir-contract.md. */
#define LOCKSTEP_FUNCTION_ANNOTATION "lockstep-"
#define LOCKSTEP_LOCAL_ANNOTATION "lockstep:"

/* LLVM's C API cannot copy a function with its debug information. The copy has no debug records. */
typedef LLVMValueRef function_copier(LLVMValueRef function);

struct finished_code;

/* Compiles the SPMD code of an unoptimised module, and leaves calls of it there. Returns null if
 * there is none, and after errors. */
struct finished_code *compile_host_module(const struct lockstep_host *host, LLVMModuleRef module,
                                          function_copier *copy);
/* Links the code into that module, once the host has optimised the rest, and frees it. */
void link_finished_code(struct finished_code *code, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif

/* Changes to what a module defines and declares, and to how it links. */
#ifndef LOCKSTEP_SYMBOLS_H
#define LOCKSTEP_SYMBOLS_H

#include "support/ir.h"

#define for_each_variable(variable, module)                                                        \
    WALK_ (LLVMValueRef, variable, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)

bool is_entry(LLVMValueRef function);
bool has_local_linkage(LLVMValueRef global);
/* The function, variable, alias or ifunc of this name, or null. */
LLVMValueRef find_symbol(LLVMModuleRef module, const char *name);

/* Leaves a declaration. */
void drop_definition(LLVMValueRef global);
/* A variable's value stays known if it is constant, but the module no longer defines it. */
void define_elsewhere(LLVMValueRef variable);
/* A declaration with the type, calling convention and attributes of `model`. */
LLVMValueRef declare_like(struct unit *unit, LLVMValueRef model, const char *name);
/* Passes the parameters of the function being built to `callee`, and returns the result. */
void build_forwarding_call(struct unit *unit, LLVMValueRef callee);

/* Symbols that are hidden externals for a while. LLVM's passes then neither delete nor specialise
 * them, and other modules can link to them. */
typedef ARRAY_OF(struct pin {
    const char *name;
    LLVMLinkage linkage;
}) pin_list;

void make_hidden(LLVMValueRef global);
/* Does nothing to a symbol that is not local. */
void pin_symbol(struct arena *arena, pin_list *pins, LLVMValueRef global);
void unpin_symbols(LLVMModuleRef module, pin_list pins);

#endif

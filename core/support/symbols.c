#include "support/symbols.h"
#include "support/edit.h"

#include <llvm-c/Comdat.h>
#include <string.h>

bool is_entry(LLVMValueRef function) { return string_attribute(function, "lockstep-entry"); }

bool has_local_linkage(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

LLVMValueRef find_symbol(LLVMModuleRef module, const char *name) {
    LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
    if (!symbol) symbol = LLVMGetNamedGlobal(module, name);
    if (!symbol) symbol = LLVMGetNamedGlobalAlias(module, name, strlen(name));
    return symbol ? symbol : LLVMGetNamedGlobalIFunc(module, name, strlen(name));
}

void make_hidden(LLVMValueRef global) {
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static void set_outside_linkage(LLVMValueRef global, LLVMLinkage linkage) {
    if (has_local_linkage(global)) make_hidden(global);
    LLVMSetLinkage(global, linkage);
    LLVMSetComdat(global, NULL);
    LLVMGlobalClearMetadata(global);
}

void drop_definition(LLVMValueRef global) {
    if (LLVMIsDeclaration(global)) return;
    if (LLVMIsAFunction(global)) {
        delete_body(global);
        if (LLVMHasPersonalityFn(global)) LLVMSetPersonalityFn(global, NULL);
    } else {
        LLVMSetInitializer(global, NULL);
    }
    set_outside_linkage(global, LLVMExternalLinkage);
}

void define_elsewhere(LLVMValueRef variable) {
    if (LLVMIsGlobalConstant(variable) && !LLVMIsDeclaration(variable))
        set_outside_linkage(variable, LLVMAvailableExternallyLinkage);
    else
        drop_definition(variable);
}

/* `to` is a function or a call. Index 0 is the result, and the parameters follow. */
static void copy_attributes_at(struct unit *unit, LLVMValueRef from, LLVMValueRef to,
                               LLVMAttributeIndex index) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = new_array(unit->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        (LLVMIsAFunction(to) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, index,
                                                                                   attributes[i]);
}

LLVMValueRef declare_like(struct unit *unit, LLVMValueRef model, const char *name) {
    LLVMValueRef function = LLVMAddFunction(unit->module, name, LLVMGlobalGetValueType(model));
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(model));
    copy_attributes_at(unit, model, function, LLVMAttributeFunctionIndex);
    for (unsigned i = 0; i <= LLVMCountParams(model); i++)
        copy_attributes_at(unit, model, function, i);
    /* Whatever defines it may read and write more than the model does. */
    remove_attribute(function, "memory");
    return function;
}

void build_forwarding_call(struct unit *unit, LLVMValueRef callee) {
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    unsigned count = LLVMCountParams(caller);
    LLVMValueRef *arguments = new_array(unit->arena, LLVMValueRef, count);
    LLVMGetParams(caller, arguments);
    LLVMValueRef call = build_call(unit, callee, arguments, count);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    for (unsigned i = 0; i <= count; i++) copy_attributes_at(unit, caller, call, i);
    LLVMSetTailCall(call, true);
    if (kind_of(call) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(unit->builder);
    else
        LLVMBuildRet(unit->builder, call);
}

void pin_symbol(struct arena *arena, pin_list *pins, LLVMValueRef global) {
    if (!has_local_linkage(global)) return;
    if (!*name_of(global)) set_name(global, "lockstep.unnamed");
    push(arena, *pins,
         (struct pin){arena_printf(arena, "%s", name_of(global)), LLVMGetLinkage(global)});
    make_hidden(global);
}

void unpin_symbols(LLVMModuleRef module, pin_list pins) {
    for_each (pin, pins) {
        LLVMValueRef global = find_symbol(module, pin->name);
        if (global && !LLVMIsDeclaration(global)) LLVMSetLinkage(global, pin->linkage);
    }
}

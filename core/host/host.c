/* The host optimises its module between the two calls here. It sees the SPMD code only as calls of
 * unknown functions, and what that code uses as external, so it changes neither. */
#include "host/steps.h"
#include "pipeline/driver.h"
#include "support/edit.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

struct finished_code {
    struct unit unit;
    /* The entries, and the host's statics that the code uses. */
    pin_list pins;
};

static void start_new_body(struct unit *unit, LLVMValueRef function) {
    delete_body(function);
    build_at_end(unit, append_block(unit, function, ""));
    LLVMMetadataRef scope = LLVMGetSubprogram(function), place = NULL;
    if (scope)
        place = LLVMDIBuilderCreateDebugLocation(unit->context, LLVMDISubprogramGetLine(scope), 0,
                                                 scope, NULL);
    LLVMSetCurrentDebugLocation2(unit->builder, place);
}

static void replace_bodies(struct unit *unit, const struct host_plan *plan, pin_list *pins) {
    for_each (function, plan->entries) {
        const char *name = entry_name(unit, *function);
        LLVMValueRef entry = LLVMAddFunction(unit->module, name, LLVMGlobalGetValueType(*function));
        LLVMSetFunctionCallConv(entry, LLVMGetFunctionCallConv(*function));
        make_hidden(entry);
        push(unit->arena, *pins, (struct pin){name, LLVMInternalLinkage});
        start_new_body(unit, *function);
        build_forwarding_call(unit, entry);
    }
    for_each (function, plan->unreachable) {
        start_new_body(unit, *function);
        build_intrinsic(unit, "llvm.trap", NULL, 0, NULL, 0);
        LLVMBuildUnreachable(unit->builder);
    }
    for_each_function (function, unit->module) {
        remove_roles(function);
        for_each_instruction (inst, function)
            if (is_announcement(inst)) LLVMInstructionEraseFromParent(inst);
    }
}

static void keep_for(struct unit *unit, LLVMValueRef use, pin_list *pins) {
    LLVMValueRef symbol = has_local_linkage(use) ? NULL : find_symbol(unit->module, name_of(use));
    if (!symbol) return;
    /* No other file need define a function that is always inlined. */
    if (LLVMIsAFunction(symbol) && has_attribute(symbol, "alwaysinline") &&
        LLVMGetLinkage(symbol) == LLVMAvailableExternallyLinkage)
        LLVMSetLinkage(symbol, LLVMInternalLinkage);
    pin_symbol(unit->arena, pins, symbol);
}

static void free_code(struct finished_code *code) {
    /* The arena holds `code` too. */
    struct unit unit = code->unit;
    close_unit(&unit);
}

/* Returns null if there is nothing to compile, and after errors. */
static LLVMModuleRef compile(struct unit *unit, const struct host_plan *plan,
                             function_copier *copy) {
    if (!plan->entries.count || unit->error_count) return NULL;
    LLVMModuleRef hosts = unit->module;
    /* Passes name variables after the source's, for their messages. */
    bool discards_names = LLVMContextShouldDiscardValueNames(unit->context);
    LLVMContextSetDiscardValueNames(unit->context, false);
    cut_spmd_module(unit, plan, copy);
    bool compiled = run_pipeline(unit, passes);
    LLVMContextSetDiscardValueNames(unit->context, discards_names);

    LLVMModuleRef spmd = unit->module;
    set_module(unit, hosts);
    if (compiled) return spmd;
    LLVMDisposeModule(spmd);
    return NULL;
}

struct finished_code *compile_host_module(const struct lockstep_host *host, LLVMModuleRef module,
                                          function_copier *copy) {
    struct unit opened;
    bool is_open = open_unit(&opened, host, LLVMGetModuleContext(module));
    struct finished_code *code = new_array(opened.arena, struct finished_code, 1);
    code->unit = opened;
    struct unit *unit = &code->unit;
    LLVMModuleRef spmd = NULL;
    if (is_open) {
        set_module(unit, module);
        read_function_annotations(unit);
        struct host_plan plan = plan_host_module(unit);
        spmd = compile(unit, &plan, copy);
        replace_bodies(unit, &plan, &code->pins);
    }
    if (!spmd) {
        free_code(code);
        return NULL;
    }
    for_each_function (function, spmd) keep_for(unit, function, &code->pins);
    for_each_variable (variable, spmd) keep_for(unit, variable, &code->pins);
    set_module(unit, spmd);
    return code;
}

void link_finished_code(struct finished_code *code, LLVMModuleRef module) {
    if (LLVMLinkModules2(module, code->unit.module))
        report_error(&code->unit, NULL, "internal error: cannot link the SPMD code");
    unpin_symbols(module, code->pins);
    free_code(code);
}

#include "pipeline/text.h"
#include "pipeline/driver.h"
#include "pipeline/targets.h"
#include "support/symbols.h"

#include <llvm-c/IRReader.h>
#include <string.h>

/* The parser needs the layout, to align what the text does not. */
static const char *describe_target(struct unit *unit) {
    LLVMTargetMachineRef machine = create_machine(unit, "", "");
    if (!machine) return NULL;
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    char *text = LLVMCopyStringRepOfTargetData(layout);
    const char *description = arena_printf(
        unit->arena, "target triple = \"%s\" target datalayout = \"%s\"", unit->host->triple, text);
    LLVMDisposeMessage(text);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
    return description;
}

/* Without a handler, LLVM ends the process at an error. */
static void pass_on_error(LLVMDiagnosticInfoRef info, void *unit) {
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError) return;
    char *message = LLVMGetDiagInfoDescription(info);
    report_error(unit, NULL, "%s", message);
    LLVMDisposeMessage(message);
}

bool parse_module(struct unit *unit, const char *ir) {
    LLVMContextSetDiagnosticHandler(unit->context, pass_on_error, unit);
    const char *target = describe_target(unit);
    if (!target) return false;
    const char *text = arena_printf(unit->arena, "%s %s", target, ir);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), unit->host->source_name, true);
    LLVMModuleRef module;
    char *message;
    bool failed = LLVMParseIRInContext2(unit->context, buffer, &module, &message);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed) {
        report_error(unit, NULL, "internal error: cannot read the IR: %s", message);
        LLVMDisposeMessage(message);
        return false;
    }
    set_module(unit, module);
    return true;
}

/* The text joins GCC's in one file, where a callee's copy would clash with the callee, and a
 * private "C0" with the label .LC0. No C name has a dot, and LLVM's other labels are not GCC's. */
static void avoid_hosts_names(struct unit *unit, LLVMValueRef global) {
    if (has_local_linkage(global) && !starts_with(name_of(global), "lockstep."))
        set_name(global, arena_printf(unit->arena, "lockstep.%s", name_of(global)));
}

char *emit_assembly(struct unit *unit) {
    for_each_variable (variable, unit->module) avoid_hosts_names(unit, variable);
    for_each_function (function, unit->module)
        if (!is_entry(function)) avoid_hosts_names(unit, function);

    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    /* Each function names its own processor. */
    LLVMTargetMachineRef machine = create_machine(unit, unit->cpu, unit->features);
    LLVMMemoryBufferRef buffer;
    char *message, *assembly = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, unit->module, LLVMAssemblyFile, &message,
                                            &buffer)) {
        report_error(unit, NULL, "internal error: %s", message);
        LLVMDisposeMessage(message);
    } else {
        if (!unit->error_count)
            assembly = strndup(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMDisposeTargetMachine(machine);
    return assembly;
}

char *lockstep_compile_text(const struct lockstep_host *host, const char *ir) {
    LLVMContextRef context = LLVMContextCreate();
    struct unit unit;
    bool compiled =
        open_unit(&unit, host, context) && parse_module(&unit, ir) && run_pipeline(&unit, passes);
    char *assembly = compiled ? emit_assembly(&unit) : NULL;
    close_unit(&unit);
    LLVMContextDispose(context);
    return assembly;
}

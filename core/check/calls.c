#include "check/calls.h"
#include "check/check.h"
#include "options/options.h"
#include "support/bitcode.h"
#include "support/symbols.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <string.h>

EMBED_BITCODE(monitor_bitcode, MONITOR_BITCODE);

void call_monitor(struct unit *unit, const char *name, LLVMValueRef *arguments, unsigned count) {
    build_named_call(unit, arena_printf(unit->arena, MONITOR_PREFIX "%s", name), void_type(unit),
                     arguments, count);
}

static LLVMValueRef add_constant(struct unit *unit, LLVMTypeRef type) {
    LLVMValueRef variable = LLVMAddGlobal(unit->module, type, "lockstep.checked");
    LLVMSetLinkage(variable, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(variable, true);
    return variable;
}

LLVMValueRef add_record(struct unit *unit, LLVMValueRef *fields, unsigned count) {
    LLVMTypeRef types[count];
    for (unsigned i = 0; i < count; i++)
        types[i] = fields[i] ? LLVMTypeOf(fields[i]) : pointer_type(unit);
    LLVMValueRef record =
        add_constant(unit, LLVMStructTypeInContext(unit->context, types, count, false));
    for (unsigned i = 0; i < count; i++) fields[i] = fields[i] ? fields[i] : record;
    LLVMSetInitializer(record, LLVMConstStructInContext(unit->context, fields, count, false));
    return record;
}

static LLVMValueRef add_place_at(struct unit *unit, struct lockstep_location where,
                                 LLVMMetadataRef location, LLVMValueRef caller) {
    const char *text =
        arena_printf(unit->arena, "%s:%u:%u", where.file ? where.file : unit->host->source_name,
                     where.line, where.column);
    LLVMValueRef letters = LLVMConstStringInContext2(unit->context, text, strlen(text), false),
                 variable = add_constant(unit, LLVMTypeOf(letters));
    LLVMSetInitializer(variable, letters);
    LLVMSetUnnamedAddress(variable, LLVMGlobalUnnamedAddr);
    LLVMMetadataRef call = location ? LLVMDILocationGetInlinedAt(location) : NULL;
    if (call && LLVMDILocationGetLine(call))
        caller = add_place_at(unit, location_at(unit, call), call, caller);
    return add_record(unit, VALUES(variable, caller ? caller : LLVMConstNull(pointer_type(unit))));
}

LLVMValueRef add_place(struct unit *unit, LLVMValueRef inst, LLVMValueRef caller) {
    return add_place_at(unit, location_of(unit, inst), LLVMInstructionGetDebugLoc(inst), caller);
}

/* Each module has a monitor of its own, so the program needs no library. */
void link_monitor(struct unit *unit) {
    if (!unit->options->check) return;
    LLVMValueRef threads = LLVMGetNamedFunction(unit->module, "__lockstep_parallel_for");
    if (threads) set_name(threads, MONITOR_PREFIX "tasks");

    LLVMModuleRef monitor = open_bitcode(unit, monitor_bitcode, monitor_bitcode_end);
    for_each_variable (variable, monitor) {
        if (!starts_with(name_of(variable), MONITOR_PREFIX)) continue;
        LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
    for_each_function (function, monitor)
        if (!LLVMIsDeclaration(function) && !starts_with(name_of(function), MONITOR_PREFIX))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    bool failed = LLVMLinkModules2(unit->module, monitor);
    assert(!failed);
    for_each_function (function, unit->module)
        if (starts_with(name_of(function), MONITOR_PREFIX))
            LLVMSetLinkage(function, LLVMInternalLinkage);
}

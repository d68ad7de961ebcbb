#include "support/ir.h"

#include <llvm-c/DebugInfo.h>

/* Phis and what the core has built may lack a line; their neighbours are the best guess. */
static LLVMValueRef located_near(LLVMValueRef blamed) {
    LLVMValueRef located = blamed;
    while (LLVMIsAInstruction(located) && !LLVMGetDebugLocLine(located)) {
        LLVMValueRef next = LLVMGetNextInstruction(located);
        located = next ? next : function_of(located);
    }
    if (!LLVMIsAFunction(located) || LLVMGetDebugLocLine(located)) return located;
    for_each_instruction (inst, located)
        if (LLVMGetDebugLocLine(inst)) return inst;
    return located;
}

struct lockstep_location location_of(struct unit *unit, LLVMValueRef blamed) {
    LLVMValueRef located = located_near(blamed);
    unsigned length = 0;
    const char *file = located ? LLVMGetDebugLocFilename(located, &length) : NULL;
    if (!length) return (struct lockstep_location){0};
    unsigned column = LLVMIsAInstruction(located) ? LLVMGetDebugLocColumn(located) : 0;
    return (struct lockstep_location){arena_printf(unit->arena, "%.*s", (int)length, file),
                                      LLVMGetDebugLocLine(located), MAX(column, 1)};
}

__attribute__((format(printf, 4, 0))) static void report(struct unit *unit,
                                                         enum lockstep_severity severity,
                                                         LLVMValueRef blamed, const char *format,
                                                         va_list arguments) {
    unit->host->diagnose(unit->host->context, severity, location_of(unit, blamed),
                         arena_vprintf(unit->arena, format, arguments));
}

struct lockstep_location location_at(struct unit *unit, LLVMMetadataRef place) {
    unsigned length = 0;
    const char *file =
        LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(place)), &length);
    return (struct lockstep_location){arena_printf(unit->arena, "%.*s", (int)length, file),
                                      LLVMDILocationGetLine(place),
                                      MAX(LLVMDILocationGetColumn(place), 1)};
}

/* Code that has been inlined is at fault only for some call of it. */
static void note_calls(struct unit *unit, LLVMValueRef blamed) {
    LLVMMetadataRef place = LLVMIsAInstruction(blamed) ? LLVMInstructionGetDebugLoc(blamed) : NULL;
    while (place && (place = LLVMDILocationGetInlinedAt(place))) {
        struct lockstep_location call = location_at(unit, place);
        if (call.line)
            unit->host->diagnose(unit->host->context, LOCKSTEP_NOTE, call, "called from here");
    }
}

void report_error(struct unit *unit, LLVMValueRef blamed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(unit, LOCKSTEP_ERROR, blamed, format, arguments);
    va_end(arguments);
    note_calls(unit, located_near(blamed));
    unit->error_count++;
}

void report_note(struct unit *unit, LLVMValueRef blamed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(unit, LOCKSTEP_NOTE, blamed, format, arguments);
    va_end(arguments);
}

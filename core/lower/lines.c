/* Inlining, outlining and widening leave instructions with scopes of other functions, which LLVM's
 * back end cannot take. Only file, line and column are kept, under one new scope for each function.
 */
#include "lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* LLVM's DebugDirectivesOnly, for which its C API has no name. */
enum { EMIT_DIRECTIVES = LLVMDWARFEmissionLineTablesOnly + 1 };

struct describer {
    struct unit *unit;
    LLVMDIBuilderRef builder;
    /* From instructions to their old locations, and from functions to the first of those. */
    struct map places;
};

static LLVMMetadataRef file_of(LLVMMetadataRef place) {
    return LLVMDIScopeGetFile(LLVMDILocationGetScope(place));
}

/* Returns the first location in the module, or null. */
static LLVMMetadataRef remember_places(struct describer *describer) {
    LLVMMetadataRef first = NULL;
    for_each_function (function, describer->unit->module) {
        for_each_instruction (inst, function) {
            LLVMMetadataRef place = LLVMInstructionGetDebugLoc(inst);
            if (!place || !LLVMDILocationGetLine(place)) continue;
            map_set(&describer->places, inst, place);
            if (!map_get(&describer->places, function))
                map_set(&describer->places, function, place);
            if (!first) first = place;
        }
    }
    return first;
}

static void add_compile_unit(struct describer *describer, LLVMMetadataRef file) {
    static const char producer[] = "Lockstep";
    bool is_pasted = describer->unit->host->lines == LOCKSTEP_LINE_DIRECTIVES;
    LLVMDIBuilderCreateCompileUnit(describer->builder, LLVMDWARFSourceLanguageC11, file, producer,
                                   sizeof producer - 1, true, "", 0, 0, "", 0,
                                   is_pasted ? EMIT_DIRECTIVES : LLVMDWARFEmissionLineTablesOnly, 0,
                                   false, false, "", 0, "", 0);
}

/* An instruction with no line takes that of the one before it. */
static void describe_function(struct describer *describer, LLVMValueRef function) {
    LLVMMetadataRef place = map_get(&describer->places, function);
    if (!place) return;
    LLVMDIBuilderRef builder = describer->builder;
    LLVMMetadataRef file = file_of(place);
    const char *name = source_name(function);
    unsigned line = LLVMDILocationGetLine(place);
    LLVMMetadataRef subprogram = LLVMDIBuilderCreateFunction(
        builder, file, name, strlen(name), "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero), true, true, line,
        LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, subprogram);

    for_each_instruction (inst, function) {
        LLVMMetadataRef own = map_get(&describer->places, inst), scope = subprogram;
        if (own) place = own;
        if (file_of(place) != file)
            scope = LLVMDIBuilderCreateLexicalBlockFile(builder, subprogram, file_of(place), 0);
        LLVMInstructionSetDebugLoc(inst, LLVMDIBuilderCreateDebugLocation(
                                             describer->unit->context, LLVMDILocationGetLine(place),
                                             LLVMDILocationGetColumn(place), scope, NULL));
    }
}

void rebuild_line_tables(struct unit *unit) {
    struct describer describer = {.unit = unit, .places = {.arena = unit->arena}};
    LLVMMetadataRef first = unit->host->lines ? remember_places(&describer) : NULL;
    LLVMStripModuleDebugInfo(unit->module);
    if (!first) return;
    describer.builder = LLVMCreateDIBuilder(unit->module);
    add_compile_unit(&describer, file_of(first));
    for_each_function (function, unit->module) describe_function(&describer, function);
    LLVMDIBuilderFinalize(describer.builder);
    LLVMDisposeDIBuilder(describer.builder);
}

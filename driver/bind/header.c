/* Writes a C header. Types from the source are defined in it, and those from headers are included,
 * so that a file may include those headers too. */
#include "bind.h"

#include <ctype.h>
#include <string.h>

/* Those of the compiler have no file. */
static bool is_from_elsewhere(CXCursor declaration) { return !is_in_source(declaration); }

static bool is_standard(struct arena *arena, CXCursor type) {
    const char *name = name_of(arena, type);
    if (*name == 'u') name++;
    return clang_Location_isInSystemHeader(clang_getCursorLocation(type)) &&
           is_listed(" size_t ptrdiff_t int8_t int16_t int32_t int64_t intptr_t intmax_t ", name);
}

struct inclusion {
    CXFile file;
    /* Where the source includes it, itself or through other headers. */
    CXSourceLocation place;
};

static void find_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
    struct inclusion *inclusion = data;
    if (!depth || !inclusion->file || !clang_File_isEqual(file, inclusion->file)) return;
    *inclusion = (struct inclusion){NULL, stack[depth - 1]};
}

static void write_includes(const struct binding *binding, cursor_list types) {
    struct arena *arena = binding->arena;
    cursor_list needed = {0};
    for_each (type, types) {
        if (!is_from_elsewhere(*type) || is_standard(arena, *type)) continue;
        struct inclusion inclusion = {file_of(*type), clang_getNullLocation()};
        clang_getInclusions(binding->unit, find_inclusion, &inclusion);
        push(arena, needed, clang_getCursor(binding->unit, inclusion.place));
    }
    fputs("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n", binding->out);
    cursor_list all = children_of(arena, clang_getTranslationUnitCursor(binding->unit));
    for_each (directive, all) {
        if (directive->kind != CXCursor_InclusionDirective || !is_among(needed, *directive))
            continue;
        CXSourceLocation start =
            clang_getLocationForOffset(binding->unit, clang_getIncludedFile(*directive), 0);
        const char *name = name_of(arena, *directive);
        if (clang_Location_isInSystemHeader(start))
            fprintf(binding->out, "#include <%s>\n", name);
        else
            fprintf(binding->out, "#include \"%s\"\n", name);
    }
}

static void write_types(const struct binding *binding, cursor_list types) {
    struct arena *arena = binding->arena;
    const char *gap = "\n";
    for_each (type, types) {
        if (is_from_elsewhere(*type) || !*name_of(arena, *type) ||
            (type->kind != CXCursor_StructDecl && type->kind != CXCursor_UnionDecl))
            continue;
        fprintf(binding->out, "%s%s;\n", gap, spell_tag(arena, *type));
        gap = "";
    }
    for_each (type, types)
        if (!is_from_elsewhere(*type) && *name_of(arena, *type) && clang_isCursorDefinition(*type))
            fprintf(binding->out, "\n%s;\n", spell_definition(arena, *type));
}

static void write_prototype(const struct binding *binding, CXCursor function) {
    struct arena *arena = binding->arena;
    const char *text = spell_prototype(arena, function),
               *symbol = text_of(arena, clang_Cursor_getMangling(function));
    if (strcmp(symbol, name_of(arena, function)) != 0)
        text = arena_printf(arena, "%s __asm__(%s)", text, quoted(arena, symbol));
    if (strstr(text, "[*]") || strstr(text, "_Atomic("))
        fprintf(binding->out, "#ifndef __cplusplus\n%s;\n#endif\n", text);
    else
        fprintf(binding->out, "%s;\n", text);
}

unsigned write_header(const struct binding *binding) {
    char *guard = arena_printf(binding->arena, "BOUND_%s_H", binding->stem);
    for (char *letter = guard; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? (char)toupper(*letter) : '_';
    fprintf(binding->out,
            "/* Written by 'lockstep bind' from %s. Do not edit. */\n#ifndef %s\n#define %s\n\n",
            quoted(binding->arena, binding->source), guard, guard);
    cursor_list types = find_types(binding, is_from_elsewhere);
    write_includes(binding, types);
    fputs("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n", binding->out);
    write_types(binding, types);
    fputc('\n', binding->out);
    for_each (function, binding->functions) write_prototype(binding, *function);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n", binding->out);
    return binding->functions.count;
}

#include "report/remarks.h"
#include "options/options.h"
#include "support/ir.h"

#include <stdio.h>
#include <string.h>

static const char *as_json(struct arena *arena, const char *text) {
    char *quoted = arena_alloc(arena, 6 * strlen(text) + 1), *end = quoted;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < ' ' || *next == '"' || *next == '\\')
            end += sprintf(end, "\\u%04x", *next);
        else
            *end++ = (char)*next;
    }
    return quoted;
}

void remark(struct unit *unit, LLVMValueRef place, const char *kind, const char *format, ...) {
    if (!unit->makes_report) return;
    struct arena *arena = unit->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    struct lockstep_location where = location_of(unit, place);
    const char *file = where.file ? where.file : unit->host->source_name,
               *function = source_name(LLVMIsAFunction(place) ? place : function_of(place));
    const char *line =
        unit->options->report == REPORT_TEXT
            ? arena_printf(arena, "%s:%u:%u: remark: in '%s', %s: %s", file, where.line,
                           where.column, function, kind, message)
            : arena_printf(arena,
                           "{\"file\": \"%s\", \"line\": %u, \"column\": %u, \"function\": \"%s\", "
                           "\"isa\": \"%s\", \"kind\": \"%s\", \"message\": \"%s\"}",
                           as_json(arena, file), where.line, where.column, as_json(arena, function),
                           unit->isa->name, kind, as_json(arena, message));
    /* LLVM keeps one copy of each string, which makes it a key. */
    unit->remarks_made.arena = arena;
    if (map_add(&unit->remarks_made, LLVMMDStringInContext2(unit->context, line, strlen(line))))
        fprintf(stderr, "%s\n", line);
}

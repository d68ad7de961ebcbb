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

static const char *as_field(struct arena *arena, const char *key, const char *text) {
    return text ? arena_printf(arena, ", \"%s\": \"%s\"", key, as_json(arena, text)) : "";
}

static const char *format_json(struct unit *unit, struct lockstep_location where,
                               const char *function, struct topic topic, const char *message) {
    struct arena *arena = unit->arena;
    return arena_printf(
        arena, "{\"file\": \"%s\", \"line\": %u, \"column\": %u%s%s%s%s%s%s%s}",
        as_json(arena, where.file), where.line, where.column, as_field(arena, "function", function),
        as_field(arena, "isa", unit->isa->name), as_field(arena, "kind", topic.kind),
        as_field(arena, "message", message), as_field(arena, "advice", topic.advice),
        as_field(arena, "variable", topic.variable),
        topic.lanes ? arena_printf(arena, ", \"lanes\": %u", topic.lanes) : "");
}

static const char *format_text(struct unit *unit, struct lockstep_location where,
                               const char *function, struct topic topic, const char *message) {
    struct arena *arena = unit->arena;
    const char *place = arena_printf(arena, "%s:%u:%u", where.file, where.line, where.column);
    return arena_printf(
        arena, "%s: remark: in '%s', %s: %s%s", place, function, topic.kind, message,
        topic.advice ? arena_printf(arena, "\n%s: note: %s", place, topic.advice) : "");
}

void remark_on(struct unit *unit, LLVMValueRef place, struct topic topic, const char *format, ...) {
    if (!unit->makes_report) return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(unit->arena, format, arguments);
    va_end(arguments);
    struct lockstep_location where = location_of(unit, place);
    if (!where.file) where.file = unit->host->source_name;
    const char *function = source_name(LLVMIsAFunction(place) ? place : function_of(place));
    const char *line = (unit->options->report == REPORT_TEXT ? format_text : format_json)(
        unit, where, function, topic, message);
    /* LLVM keeps one copy of each string, which makes it a key. */
    unit->remarks_made.arena = unit->arena;
    if (map_add(&unit->remarks_made, LLVMMDStringInContext2(unit->context, line, strlen(line))))
        fprintf(stderr, "%s\n", line);
}

#include "listing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct line {
    const char *text;
    size_t length;
};

static int by_place(const void *a, const void *b) {
    const struct note *first = a, *second = b;
    int order = strcmp(first->file, second->file);
    if (!order) order = (first->line > second->line) - (first->line < second->line);
    if (!order) order = (first->column > second->column) - (first->column < second->column);
    if (!order) order = strcmp(first->kind, second->kind);
    if (!order) order = strcmp(first->message, second->message);
    return order ? order : strcmp(first->function, second->function);
}

/* Tabs stay tabs, and a character of several bytes takes one column. */
static void indent(struct line line, unsigned long column) {
    fputs("      | ", stdout);
    for (size_t i = 0; i + 1 < column && i < line.length; i++)
        if ((line.text[i] & 0xc0) != 0x80) putchar(line.text[i] == '\t' ? '\t' : ' ');
}

static bool says_the_same(const struct note *a, const struct note *b) {
    return strcmp(a->kind, b->kind) == 0 && strcmp(a->message, b->message) == 0 &&
           strcmp(a->function, b->function) == 0;
}

static void print_notes(struct line line, const struct note *first, const struct note *end) {
    bool has_several_callers = false;
    for (const struct note *note = first; note < end; note++)
        has_several_callers |= strcmp(note->function, first->function) != 0;
    for (const struct note *note = first; note < end; note++) {
        bool is_repeat = false, is_advised = !note->advice;
        for (const struct note *earlier = first; earlier < note; earlier++) {
            is_repeat |= says_the_same(earlier, note);
            is_advised |= earlier->advice && note->advice && !strcmp(earlier->advice, note->advice);
        }
        if (is_repeat) continue;
        indent(line, note->column);
        printf("^ %s: %s", note->kind, note->message);
        if (has_several_callers) printf(" (in '%s')", note->function);
        putchar('\n');
        if (is_advised) continue;
        indent(line, note->column);
        printf("  try: %s\n", note->advice);
    }
}

/* A line ends as it does for the compilers: with LF, CR or both. Returns false after the last. */
static bool read_line(struct arena *arena, FILE *file, struct line *line) {
    ARRAY_OF(char) text = {0};
    int letter = EOF;
    while (file && (letter = getc(file)) != EOF && letter != '\n' && letter != '\r')
        push(arena, text, (char)letter);
    if (letter == '\r' && (letter = getc(file)) != '\n') ungetc(letter, file), letter = '\n';
    *line = (struct line){text.at ? text.at : "", text.count};
    return letter != EOF || text.count;
}

static void print_file(const char *name, const struct note *note, const struct note *end,
                       bool is_whole) {
    /* A #line directive may name a file, or a line, that does not exist. */
    FILE *file = fopen(name, "rb");
    for (unsigned long number = 1; is_whole || note < end; number++) {
        struct arena scratch = {0};
        struct line line;
        bool exists = read_line(&scratch, file, &line);
        if (!exists && note == end) break;
        if (!exists) number = note->line;
        size_t mark = strlen(BYTE_ORDER_MARK);
        if (number == 1 && line.length >= mark && memcmp(line.text, BYTE_ORDER_MARK, mark) == 0)
            line = (struct line){line.text + mark, line.length - mark};
        const struct note *first = note;
        while (note < end && note->line <= number) note++;
        if (is_whole || note > first) {
            printf("%5lu |%s", number, line.length ? " " : "");
            fwrite(line.text, 1, line.length, stdout);
            putchar('\n');
        }
        print_notes(line, first, note);
        arena_free(&scratch);
    }
    if (file) fclose(file);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void print_listing(struct arena *arena, const char *source, note_list notes) {
    note_list own = {0}, others = {0};
    for_each (note, notes) {
        bool is_own = is_same_file(note->file, source);
        if (is_own) note->file = source;
        push(arena, *(is_own ? &own : &others), *note);
    }
    if (own.count) qsort(own.at, own.count, sizeof *own.at, by_place);
    if (others.count) qsort(others.at, others.count, sizeof *others.at, by_place);
    print_file(source, own.at, own.at + own.count, true);
    for (unsigned first = 0, end = 0; first < others.count; first = end) {
        const char *name = others.at[first].file;
        while (end < others.count && strcmp(others.at[end].file, name) == 0) end++;
        printf("\nIn %s:\n", name);
        print_file(name, others.at + first, others.at + end, false);
    }
}

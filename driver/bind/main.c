/* PREFIX/lib/lockstep/bind, which `lockstep bind` runs. */
#include "../source.h"
#include "bind.h"

#include <errno.h>
#include <error.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct request {
    const char *output, *library;
    bool wants_python;
    /* The source and its flags. */
    word_list rest;
};

static struct request read_request(struct arena *arena, char **words) {
    struct request request = {0};
    for (; *words; words++) {
        bool is_output = strcmp(*words, "-o") == 0;
        if (is_output || strcmp(*words, "--library") == 0) {
            if (!words[1]) error(EXIT_USAGE, 0, "error: '%s' takes a file's name", *words);
            *(is_output ? &request.output : &request.library) = *++words;
        } else if (strncmp(*words, "--library=", strlen("--library=")) == 0) {
            request.library = strchr(*words, '=') + 1;
        } else if (strcmp(*words, "--python") == 0) {
            request.wants_python = true;
        } else if (strncmp(*words, "-fplugin", strlen("-fplugin")) != 0) {
            push(arena, request.rest, *words);
        }
    }
    const char *suffix = request.output ? strrchr(request.output, '.') : NULL;
    request.wants_python |= suffix && strcmp(suffix, ".py") == 0;
    if (request.library && !request.wants_python)
        error(EXIT_USAGE, 0, "error: '--library' is only for a Python module; add '--python'");
    return request;
}

static bool print_errors(struct arena *arena, CXTranslationUnit unit) {
    bool has_errors = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            unsigned form = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
            fprintf(stderr, "%s\n", text_of(arena, clang_formatDiagnostic(diagnostic, form)));
            has_errors = true;
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return has_errors;
}

/* The header is read as under the plugin, with annotations in place of the plugin's attribute. */
static CXTranslationUnit parse(struct arena *arena, const char *prefix, word_list arguments) {
    word_list flags = {0};
    char *own[] = {"-xc", "-w", "-D__LOCKSTEP__=1",
                   "-Dlockstep(kind,...)=annotate(\"lockstep:\" kind)",
                   arena_printf(arena, "-isystem%s/include", prefix)};
    for (size_t i = 0; i < COUNT_OF(own); i++) push(arena, flags, own[i]);
    for_each (argument, arguments) push(arena, flags, *argument);
    CXTranslationUnit unit;
    if (clang_parseTranslationUnit2(clang_createIndex(false, false), NULL,
                                    (const char *const *)flags.at, (int)flags.count, NULL, 0,
                                    CXTranslationUnit_DetailedPreprocessingRecord, &unit))
        error(EXIT_FAILURE, 0, "error: Clang cannot read the file with these flags");
    if (print_errors(arena, unit)) exit(EXIT_FAILURE);
    return unit;
}

static const char *read_support(struct arena *arena, const char *prefix) {
    const char *path = arena_printf(arena, "%s/lib/lockstep/support.py", prefix);
    FILE *file = fopen(path, "r");
    char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
        error(EXIT_FAILURE, errno, "error: cannot read '%s'", path);
    fclose(file);
    const char *copy = arena_printf(arena, "%s", text);
    free(text);
    return copy;
}

static void save(const char *path, const char *text) {
    FILE *file = path ? fopen(path, "w") : stdout;
    if (file && fputs(text, file) != EOF && fclose(file) == 0) return;
    int fault = errno;
    struct stat facts;
    if (path && file && stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) remove(path);
    error(EXIT_FAILURE, fault, "error: cannot write '%s'", path ? path : "standard output");
}

int main(int count, char **arguments) {
    (void)count;
    program_invocation_name = "lockstep";
    struct arena arena = {0};
    const char *prefix = dirname(dirname(dirname(arena_printf(&arena, "%s", arguments[0]))));
    struct request request = read_request(&arena, arguments + 1);
    const char *source = find_source(request.rest);
    struct binding binding = {&arena, parse(&arena, prefix, request.rest),
                              .source = basename(arena_printf(&arena, "%s", source))};
    /* libclang knows a file that it has read by any of its names. */
    CXFile target = request.output ? clang_getFile(binding.unit, request.output) : NULL;
    if (target && clang_File_isEqual(target, clang_getFile(binding.unit, source)))
        error(EXIT_USAGE, 0, "error: the output would overwrite '%s'", source);
    const char *suffix = strrchr(binding.source, '.') ?: strchr(binding.source, '\0');
    binding.stem = arena_printf(&arena, "%.*s", (int)(suffix - binding.source), binding.source);
    find_functions(&binding);

    char *text;
    size_t length;
    binding.out = open_memstream(&text, &length);
    const char *library = request.library ?: arena_printf(&arena, "lib%s.so", binding.stem);
    unsigned bound = request.wants_python
                         ? write_python(&binding, library, read_support(&arena, prefix))
                         : write_header(&binding);
    fclose(binding.out);
    if (!bound)
        error(EXIT_FAILURE, 0, "error: '%s' has no __spmd function that can be bound", source);
    save(request.output, text);
    free(text);
    arena_free(&arena);
    return EXIT_SUCCESS;
}

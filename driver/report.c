/* Compiles a file with report=json, and reads the notes from the compiler's messages. */
#include "report.h"
#include "adapters.h"
#include "listing.h"
#include "source.h"

#include <errno.h>
#include <error.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The report escapes quotes too as \u00XX, so no text can look like a key. */
static const char *find_value(struct arena *arena, const char *object, const char *key) {
    const char *pattern = arena_printf(arena, "\"%s\": ", key), *found = strstr(object, pattern);
    return found ? found + strlen(pattern) : NULL;
}

static const char *read_text(struct arena *arena, const char *object, const char *key) {
    const char *next = find_value(arena, object, key);
    if (!next++) return NULL;
    char *text = arena_alloc(arena, strcspn(next, "\"") + 1);
    for (char *end = text; *next && *next != '"'; end++) {
        bool is_escape = *next == '\\' && strnlen(next, 6) == 6;
        *end = is_escape ? (char)strtol((char[]){next[4], next[5], '\0'}, NULL, 16) : *next;
        next += is_escape ? 6 : 1;
    }
    return text;
}

static bool read_note(struct arena *arena, const char *line, struct note *note) {
    if (strncmp(line, "{\"file\": ", strlen("{\"file\": ")) != 0) return false;
    const char *row = find_value(arena, line, "line"), *column = find_value(arena, line, "column");
    if (!row || !column) return false;
    *note = (struct note){read_text(arena, line, "file"),   read_text(arena, line, "function"),
                          read_text(arena, line, "kind"),   read_text(arena, line, "message"),
                          read_text(arena, line, "advice"), strtoul(row, NULL, 10),
                          strtoul(column, NULL, 10)};
    return note->function && note->kind && note->message;
}

static char **build_command(struct arena *arena, word_list compiler, word_list arguments) {
    word_list words = {0};
    for_each (word, compiler) push(arena, words, *word);
    push(arena, words, "-O2");
    push(arena, words, "-xc");
    /* A file that runs here runs this level, which may not be the highest of those compiled. */
    word_list all = {0};
    for_each (word, compiler) push(arena, all, *word);
    for_each (argument, arguments) push(arena, all, *argument);
    push(arena, all, NULL);
    bool names_processor = foreign_architecture(arena, all.at);
    for_each (word, all) names_processor |= *word && strncmp(*word, "-m", 2) == 0;
    if (!names_processor) push(arena, words, "-fplugin-arg-lockstep-isa=host");
    /* The flags may have been copied from a build, whose output must stay as it is. */
    for (unsigned i = 0; i < arguments.count; i++) {
        if (strcmp(arguments.at[i], "-o") == 0)
            i++;
        else if (strcmp(arguments.at[i], "-c") != 0 && strncmp(arguments.at[i], "-o", 2) != 0)
            push(arena, words, arguments.at[i]);
    }
    char *rest[] = {"-fplugin-arg-lockstep-report=json",
                    "-fplugin-arg-lockstep-check=off",
                    "-fno-lto",
                    "-S",
                    "-o",
                    "/dev/null",
                    NULL};
    for (size_t i = 0; i < COUNT_OF(rest); i++) push(arena, words, rest[i]);
    return words.at;
}

/* Returns 0, or why the command could not be started. */
static int start(char **command, FILE *messages, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
    int fault = posix_spawnp(child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

/* Uses $CC, or else the first compiler with an adapter that is installed. */
static bool compile(struct arena *arena, const char *prefix, word_list arguments, FILE *messages) {
    word_list named = {0}, adapted = adapted_compilers(arena, prefix);
    char *rest = arena_printf(arena, "%s", getenv("CC") ?: "");
    for (char *word; (word = strsep(&rest, " \t"));)
        if (*word) push(arena, named, word);
    if (named.count > 1 && strcmp(basename(named.at[0]), "lockstep") == 0)
        named.at++, named.count--;
    pid_t child;
    int fault = ENOENT, status;
    for (unsigned i = 0; fault && i < (named.count ? 1 : adapted.count); i++) {
        if (!named.count && foreign_architecture(arena, (char *[]){adapted.at[i], NULL})) continue;
        word_list compiler = named.count ? named : (word_list){adapted.at + i, 1, 0};
        fault = start(command_with_flags(arena, build_command(arena, compiler, arguments), prefix),
                      messages, &child);
    }
    if (fault && named.count) error(EXIT_FAILURE, fault, "error: cannot run '%s'", named.at[0]);
    if (fault) error(EXIT_FAILURE, 0, "error: no supported compiler was found; name one in CC");
    return waitpid(child, &status, 0) == child && status == 0;
}

bool print_report(struct arena *arena, const char *prefix, word_list arguments) {
    const char *source = find_source(arguments);
    FILE *messages = tmpfile();
    if (!messages) error(EXIT_FAILURE, errno, "error: cannot make a temporary file");
    bool compiled = compile(arena, prefix, arguments, messages);
    if (fseek(messages, 0, SEEK_SET) != 0)
        error(EXIT_FAILURE, errno, "error: cannot read the compiler's messages");
    note_list notes = {0};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, messages) > 0;) {
        struct note note;
        if (read_note(arena, line, &note))
            push(arena, notes, note);
        else
            fputs(line, stderr);
    }
    free(line);
    fclose(messages);
    if (!compiled) return false;
    if (notes.count)
        print_listing(arena, source, notes);
    else
        error(0, 0, "'%s' has no SPMD code that is used", source);
    return true;
}

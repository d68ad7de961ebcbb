#include "flags.h"

#include <string.h>

void add_compile_flags(struct arena *arena, word_list *words, const char *prefix) {
    push(arena, *words, arena_printf(arena, "-fplugin=%s/lib/lockstep.so", prefix));
    push(arena, *words, arena_printf(arena, "-I%s/include", prefix));
}

void add_link_flags(struct arena *arena, word_list *words, const char *prefix) {
    char *folder = arena_printf(arena, "%s/lib", prefix);
    /* -Wl would split the folder's name at a comma. */
    char *flags[] = {
        arena_printf(arena, "-L%s", folder), "-Xlinker",   arena_printf(arena, "-rpath=%s", folder),
        "-Wl,--push-state,--as-needed",      "-llockstep", "-Wl,--pop-state"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) push(arena, *words, flags[i]);
}

static bool has_any(char **command, const char *const *flags) {
    for (char **word = command + 1; *word; word++)
        for (const char *const *flag = flags; *flag; flag++)
            if (strcmp(*word, *flag) == 0) return true;
    return false;
}

#define HAS_ANY(command, ...) has_any(command, (const char *const[]){__VA_ARGS__, NULL})

/* With a library on its command line, even `gcc -v` would try to link. */
static bool has_input(char **command) {
    for (char **word = command + 1; *word; word++)
        if (**word != '-' || !(*word)[1]) return true;
    return false;
}

char **command_with_flags(struct arena *arena, char **command, const char *prefix) {
    word_list words = {0};
    char **word = command;
    /* GCC wants -fplugin before the plugin's options, and the compiler may be `ccache gcc`. */
    do push(arena, words, *word++);
    while (*word && **word != '-' && **word != '@');
    add_compile_flags(arena, &words, prefix);
    while (*word) push(arena, words, *word++);

    if (has_input(command) &&
        !HAS_ANY(command, "-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only")) {
        add_link_flags(arena, &words, prefix);
        /* An archive does not name the libraries that it needs. */
        if (HAS_ANY(command, "-static", "-static-pie")) push(arena, words, "-lgomp");
    }
    push(arena, words, NULL);
    return words.at;
}

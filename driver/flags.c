#include "flags.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static char *plugin_flag(struct arena *arena, const char *prefix) {
    return arena_printf(arena, "-fplugin=%s/lib/lockstep.so", prefix);
}

void add_compile_flags(struct arena *arena, word_list *words, const char *prefix) {
    push(arena, *words, plugin_flag(arena, prefix));
    push(arena, *words, arena_printf(arena, "-I%s/include", prefix));
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* To ask the compiler would cost a process for each link. */
const char *foreign_architecture(struct arena *arena, char **command) {
    const char *triple = NULL;
    bool is_compiler = true;
    for (char **word = command; *word; word++) {
        is_compiler &= **word != '-' && (word == command || strstr(basename(*word), "-gcc"));
        if (is_compiler && strstr(basename(*word), "-linux-")) triple = basename(*word);
        if (after(*word, "--target=")) triple = after(*word, "--target=");
        if (strcmp(*word, "-target") == 0) triple = word[1];
        if (strcmp(*word, "-m32") == 0) return "i386";
    }
    struct utsname host;
    uname(&host);
    if (!triple || after(triple, arena_printf(arena, "%s-", host.machine))) return NULL;
    return arena_printf(arena, "%.*s", (int)strcspn(triple, "-"), triple);
}

static bool has_any(char **command, const char *const *flags) {
    for (char **word = command + 1; *word; word++)
        for (const char *const *flag = flags; *flag; flag++)
            if (strcmp(*word, *flag) == 0) return true;
    return false;
}

#define HAS_ANY(command, ...) has_any(command, (const char *const[]){__VA_ARGS__, NULL})

/* The compiler may come after a launcher, such as ccache. */
static bool is_gcc(char **command) {
    for (char **word = command; *word && **word != '-'; word++) {
        if (strstr(basename(*word), "clang")) return false;
        if (strstr(basename(*word), "gcc") || strstr(basename(*word), "-linux-")) return true;
    }
    return false;
}

void add_link_flags(struct arena *arena, word_list *words, const char *prefix, char **command) {
    const char *foreign = foreign_architecture(arena, command);
    char *folder = foreign ? arena_printf(arena, "%s/lib/lockstep/%s", prefix, foreign)
                           : arena_printf(arena, "%s/lib", prefix);
    /* Most programs link without the runtime. */
    if (access(folder, F_OK) != 0) return;
    /* -Wl would split the folder's name at a comma. */
    char *flags[] = {arena_printf(arena, "-L%s", folder), "-Xlinker",
                     arena_printf(arena, "-rpath=%s", folder), "-Wl,--push-state,--as-needed",
                     "-llockstep"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) push(arena, *words, flags[i]);
    /* Neither an archive nor a linker with a sysroot finds libgomp by itself, and conda's GCC has
     * one. Under Clang it would take the calls that the application means for libomp. */
    if ((foreign || is_gcc(command) || HAS_ANY(command, "-static", "-static-pie")) &&
        !HAS_ANY(command, "-fopenmp", "-fopenmp=libomp"))
        push(arena, *words, "-lgomp");
    push(arena, *words, "-Wl,--pop-state");
}

/* With a library on its command line, even `gcc -v` would try to link. */
static bool has_input(char **command) {
    for (char **word = command + 1; *word; word++)
        if (**word != '-' || !(*word)[1]) return true;
    return false;
}

/* As on a distcc server. Clang would warn of an unused -I. */
static bool has_only_preprocessed_input(char **command) {
    bool has_preprocessed = false;
    for (char **word = command + 1; *word; word++) {
        const char *suffix = strrchr(*word, '.');
        if (**word == '-' || !suffix || strcmp(word[-1], "-o") == 0) continue;
        if (strcmp(suffix, ".i") != 0 && strcmp(suffix, ".ii") != 0) return false;
        has_preprocessed = true;
    }
    return has_preprocessed;
}

char **command_with_flags(struct arena *arena, char **command, const char *prefix) {
    word_list words = {0};
    char **word = command;
    /* GCC wants -fplugin before the plugin's options, and the compiler may be `ccache gcc`. */
    do push(arena, words, *word++);
    while (*word && **word != '-' && **word != '@');
    if (has_only_preprocessed_input(command))
        push(arena, words, plugin_flag(arena, prefix));
    else
        add_compile_flags(arena, &words, prefix);
    while (*word) push(arena, words, *word++);

    if (has_input(command) &&
        !HAS_ANY(command, "-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"))
        add_link_flags(arena, &words, prefix, command);
    push(arena, words, NULL);
    return words.at;
}

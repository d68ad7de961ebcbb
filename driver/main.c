/* The `lockstep` command. */
#include "doctor.h"
#include "flags.h"

#include <ctype.h>
#include <errno.h>
#include <error.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 127 };

static const char usage[] =
    "usage: lockstep CC ARGUMENTS...  run the compiler CC with Lockstep's plugin and runtime\n"
    "       lockstep cflags CC        print the flags that make CC use Lockstep\n"
    "       lockstep libs CC          print the flags that link the runtime\n"
    "       lockstep doctor [CC...]   show which compilers, instruction sets and devices work\n"
    "       lockstep --help | --version\n"
    "\n"
    "Give the plugin's options to CC, as -fplugin-arg-lockstep-KEY=VALUE.\n";

/* This program is PREFIX/bin/lockstep, wherever PREFIX has been moved to. */
static const char *find_prefix(struct arena *arena) {
    char *self = realpath("/proc/self/exe", new_array(arena, char, PATH_MAX));
    if (!self) error(EXIT_FAILURE, errno, "error: cannot find where it is installed");
    return dirname(dirname(self));
}

/* Escapes as pkg-config does, for a Makefile or `eval` to read. */
static void print_words(word_list words) {
    for_each (word, words) {
        if (word != words.at) putchar(' ');
        for (const char *c = *word; *c; c++) {
            if (isascii(*c) && !isalnum(*c) && !strchr("+,-./:=@_", *c)) putchar('\\');
            putchar(*c);
        }
    }
    putchar('\n');
}

static int run(struct arena *arena, int count, char **arguments) {
    const char *first = count ? arguments[0] : "";
    bool is_cflags = strcmp(first, "cflags") == 0;
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) {
        fputs(usage, stdout);
    } else if (strcmp(first, "--version") == 0) {
        puts("lockstep " VERSION);
    } else if (is_cflags || strcmp(first, "libs") == 0) {
        if (count < 2) error(EXIT_USAGE, 0, "error: '%s' takes one compiler, such as gcc", first);
        word_list words = {0};
        if (is_cflags)
            add_compile_flags(arena, &words, find_prefix(arena));
        else
            add_link_flags(arena, &words, find_prefix(arena), arguments + 1);
        print_words(words);
    } else if (strcmp(first, "doctor") == 0) {
        word_list compilers = {.at = arguments + 1, .count = count - 1};
        if (!examine(arena, find_prefix(arena), compilers)) return EXIT_FAILURE;
    } else if (*first && *first != '-') {
        execvp(first, command_with_flags(arena, arguments, find_prefix(arena)));
        error(EXIT_CANNOT_RUN, errno, "error: cannot run '%s'", first);
    } else {
        if (*first) error(0, 0, "error: unknown option '%s'", first);
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (fflush(stdout) != 0) error(EXIT_FAILURE, errno, "error: cannot write");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    program_invocation_name = "lockstep";
    struct arena arena = {0};
    int status = run(&arena, argc - 1, argv + 1);
    arena_free(&arena);
    return status;
}

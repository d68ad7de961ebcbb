/* The `lockstep` command. */
#include "doctor.h"
#include "report.h"
#include "source.h"

#include <ctype.h>
#include <errno.h>
#include <error.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127 };

static const char usage[] =
    "usage: lockstep CC ARGUMENTS...         run the compiler CC with Lockstep's plugin and "
    "runtime\n"
    "       lockstep cflags CC               print the flags that make CC use Lockstep\n"
    "       lockstep libs CC                 print the flags that link the runtime\n"
    "       lockstep report FILE [FLAGS...]  print FILE with notes on how it is vectorised\n"
    "       lockstep bind FILE [FLAGS...]    write a header for FILE's __spmd functions\n"
    "       lockstep doctor [CC...]          show which compilers, instruction sets and devices "
    "work\n"
    "       lockstep --help | --version\n";

static const char details[] =
    "\n"
    "FLAGS are those that FILE is compiled with. 'report' runs $CC, if that is set. 'bind' takes:\n"
    "  -o OUTPUT        the file to write, in place of standard output\n"
    "  --python         write a Python module that takes NumPy arrays; implied by -o NAME.py\n"
    "  --library=PATH   the shared library that the module loads (default: libFILE.so beside it)\n"
    "\n"
    "Give the plugin's options to CC, as -fplugin-arg-lockstep-KEY=VALUE:\n"
    "  isa=LIST         of sse2, sse4, avx2, avx512, neon and host (default: as -march says, or "
    "all)\n"
    "  gang=N           lanes in each gang: 1, 2, 4, 8, 16, 32 or 64 (default: the compiler's "
    "pick)\n"
    "  gpu=LIST         of sm_NN and gfxNNN, or none (default: PTX for every NVIDIA GPU)\n"
    "  bundles=WHERE    gpu, none or all: where a thread may run several work-items\n"
    "  report=FORMAT    text or json: say how each loop is vectorised, and what will be slow\n"
    "  check=on         stop at run time where iterations depend on each other, or a barrier "
    "diverges\n"
    "  dump=DIRECTORY   write the IR after each pass\n"
    "\n"
    "Example: lockstep gcc -O2 app.c -lm\n"
    "See also 'man lockstep'.\n";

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

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(int count, char **arguments) {
    static const char *const commands[] = {"cflags", "libs", "report", "bind", "doctor"};
    for (size_t i = 0; count > 1 && i < COUNT_OF(commands); i++)
        if (strcmp(arguments[0], commands[i]) == 0) return is_help(arguments[count - 1]);
    return count && (is_help(arguments[0]) || strcmp(arguments[0], "help") == 0);
}

/* It is a program of its own, so that only it loads libclang. */
static void run_bind(struct arena *arena, char **arguments) {
    char *program = arena_printf(arena, "%s/lib/lockstep/bind", find_prefix(arena));
    execv(program, (arguments[0] = program, arguments));
    if (errno != ENOENT) error(EXIT_CANNOT_RUN, errno, "error: cannot run '%s'", program);
    error(EXIT_FAILURE, 0,
          "error: this build has no 'bind'; install libclang-22-dev, and build Lockstep again");
}

static int run(struct arena *arena, int count, char **arguments) {
    const char *first = count ? arguments[0] : "";
    word_list rest = {.at = arguments + 1, .count = count - 1};
    bool is_cflags = strcmp(first, "cflags") == 0;
    if (asks_for_help(count, arguments)) {
        printf("%s%s", usage, details);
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
        if (!examine(arena, find_prefix(arena), rest)) return EXIT_FAILURE;
    } else if (strcmp(first, "report") == 0) {
        if (!print_report(arena, find_prefix(arena), rest)) return EXIT_FAILURE;
    } else if (strcmp(first, "bind") == 0) {
        run_bind(arena, arguments);
    } else if (*first && *first != '-') {
        execvp(first, command_with_flags(arena, arguments, find_prefix(arena)));
        error(EXIT_CANNOT_RUN, errno, "error: cannot run '%s'", first);
    } else {
        if (*first) error(0, 0, "error: unknown option '%s'", first);
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) error(EXIT_FAILURE, errno, "error: cannot write");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    program_invocation_name = "lockstep";
    struct arena arena = {0};
    int status = run(&arena, argc - 1, argv + 1);
    arena_free(&arena);
    return status;
}

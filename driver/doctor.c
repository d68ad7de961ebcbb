#include "doctor.h"
#include "adapters.h"

#include <errno.h>
#include <error.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum outcome { WORKS, ABSENT, BROKEN };

static enum outcome run_command(char **command) {
    fflush(stdout);
    pid_t child;
    int status;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0) return ABSENT;
    return waitpid(child, &status, 0) == child && status == 0 ? WORKS : BROKEN;
}

static enum outcome try_compiler(struct arena *arena, const char *prefix, char *compiler,
                                 char *program) {
    char *source = arena_printf(arena, "%s/lib/lockstep/probe.c", prefix);
    char *command[] = {compiler, "-O2", source, "-o", program, NULL};
    enum outcome outcome = run_command(command_with_flags(arena, command, prefix));
    if (outcome == ABSENT) {
        printf("%s: is not installed; install it, or name another: lockstep doctor CC\n", compiler);
    } else if (outcome == BROKEN) {
        printf("%s: cannot build with Lockstep; its messages above say why\n", compiler);
    } else if (foreign_architecture(arena, command)) {
        printf("%s: builds, for another processor\n", compiler);
    } else if (run_command((char *[]){program, compiler, NULL}) != WORKS) {
        printf("%s: builds a program that fails; check that libgomp is installed\n", compiler);
        outcome = BROKEN;
    }
    return outcome;
}

bool examine(struct arena *arena, const char *prefix, word_list compilers) {
    printf("Lockstep " VERSION " in %s\n", prefix);
    if (!compilers.count) compilers = adapted_compilers(arena, prefix);
    if (!compilers.count) puts("It has no adapter for any compiler; install it again.");

    char *folder = arena_printf(arena, "%s/lockstep-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(folder)) error(EXIT_FAILURE, errno, "error: cannot make %s", folder);
    char *program = arena_printf(arena, "%s/probe", folder);
    unsigned counts[BROKEN + 1] = {0};
    for_each (compiler, compilers) counts[try_compiler(arena, prefix, *compiler, program)]++;
    unlink(program);
    rmdir(folder);
    return counts[WORKS] && !counts[BROKEN];
}

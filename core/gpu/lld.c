/* Links a code object. LLVM's shared library has no linker, so this runs one, on files in memory.
 */
#include "gpu/amdgpu.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 };

static struct code contents_of(struct arena *arena, int file) {
    off_t end = lseek(file, 0, SEEK_END);
    struct code code = new_code(arena, MAX(end, 0));
    if (pread(file, code.at, code.bytes, 0) != end) code.bytes = 0;
    return code;
}

/* Returns an error number, or 0 and how the linker ended. */
static int run_linker(const char *name, const int files[STREAMS], int *status) {
    char *command[] = {(char *)name, "-shared", "--no-undefined", "--threads=1", "/dev/stdin", "-o",
                       "-",          NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAMS; stream++)
        posix_spawn_file_actions_adddup2(&actions, files[stream], stream);
    pid_t child;
    int error = posix_spawnp(&child, name, &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) return error;
    return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : 0;
}

struct code link_with_lld(struct unit *unit, struct code object, LLVMValueRef blamed) {
    int files[STREAMS], error = 0, status = 0;
    for (int stream = 0; stream < STREAMS; stream++)
        if ((files[stream] = memfd_create("lld", MFD_CLOEXEC)) < 0) error = errno;
    if (!error && pwrite(files[STDIN_FILENO], object.at, object.bytes, 0) < 0) error = errno;
    /* Debian's name, then the usual one. */
    const char *own_release = arena_printf(unit->arena, "ld.lld-%d", LLVM_VERSION_MAJOR);
    if (!error) error = run_linker(own_release, files, &status);
    if (error == ENOENT) error = run_linker("ld.lld", files, &status);

    struct code linked = contents_of(unit->arena, files[STDOUT_FILENO]);
    if (error)
        report_error(unit, blamed, "gpu=%s needs %s or ld.lld on the path: %s", unit->cpu,
                     own_release, strerror(error));
    else if (status || !linked.bytes)
        report_error(unit, blamed, "lld could not link the code for gpu=%s: %s", unit->cpu,
                     contents_of(unit->arena, files[STDERR_FILENO]).at);
    for (int stream = 0; stream < STREAMS; stream++) close(files[stream]);
    return linked;
}

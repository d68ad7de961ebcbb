/* lockstep.so, the one file that -fplugin names. It loads the adapter for the compiler that it
 * finds itself in. It needs no LLVM, so that GCC pays nothing for a file with no annotation. */
#include "core.h"
#include "support/arena.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* GCC refuses a plugin without this symbol. */
LOCKSTEP_EXPORT int plugin_is_GPL_compatible;

/* The start of GCC's struct plugin_gcc_version, which is the same in every release. */
struct gcc_version {
    const char *base;
};

static const char *module_path(struct arena *arena, const char *name) {
    Dl_info self;
    dladdr((const void *)module_path, &self);
    /* A link to this file may stand in another folder, such as GCC's own for plugins. */
    char *resolved = realpath(self.dli_fname, NULL);
    char *path = arena_printf(arena, "%s", resolved ? resolved : self.dli_fname);
    free(resolved);
    return arena_printf(arena, "%s/lockstep/%s.so", dirname(path), name);
}

/* Prints the reason if it returns null. No compiler's diagnostics can be used before it. */
static void *load_adapter(const char *compiler, unsigned major) {
    struct arena arena = {0};
    const char *path = module_path(&arena, arena_printf(&arena, "%s-%u", compiler, major));
    void *adapter = dlopen(path, RTLD_NOW);
    if (!adapter && access(path, F_OK) != 0)
        fprintf(stderr, "lockstep: error: this build does not support %s %u (there is no %s)\n",
                compiler, major, path);
    else if (!adapter)
        fprintf(stderr, "lockstep: error: %s\n", dlerror());
    arena_free(&arena);
    return adapter;
}

LOCKSTEP_EXPORT int plugin_init(void *plugin, struct gcc_version *version) {
    void *adapter = load_adapter("gcc", (unsigned)strtoul(version->base, NULL, 10));
    if (!adapter) return 1;
    return ((__typeof__(plugin_init) *)dlsym(adapter, "plugin_init"))(plugin, version);
}

/* Clang calls nothing in a plugin: the adapter registers itself as it is loaded. To go on without
 * it would quietly give the header's plain C. */
__attribute__((constructor)) static void load_clang_adapter(void) {
    /* Another of GCC's plugins may have loaded LLVM. */
    if (dlsym(RTLD_DEFAULT, "register_callback") || !dlsym(RTLD_DEFAULT, "LLVMContextCreate"))
        return;
    void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
    if (!get_version) {
        fputs("lockstep: error: this build does not support clang 15 or older\n", stderr);
        _exit(EXIT_FAILURE);
    }
    unsigned major, minor, patch;
    get_version(&major, &minor, &patch);
    if (!load_adapter("clang", major)) _exit(EXIT_FAILURE);
}

__typeof__(lockstep_compile_text) *lockstep_load_core(const struct lockstep_host *host) {
    struct arena arena = {0};
    void *core = dlopen(module_path(&arena, CORE_MODULE), RTLD_LAZY);
    void *compile = core ? dlsym(core, "lockstep_compile_text") : NULL;
    if (!compile)
        host->diagnose(host->context, LOCKSTEP_ERROR, (struct lockstep_location){0},
                       arena_printf(&arena, "cannot load Lockstep's core: %s", dlerror()));
    arena_free(&arena);
    return compile;
}

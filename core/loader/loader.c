/* lockstep.so, the one file that -fplugin names. It loads the adapter for the compiler that it
 * finds itself in. It needs no LLVM, so that GCC pays nothing for a file with no annotation. */
#include "core.h"
#include "support/arena.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void list_adapters(struct arena *arena) {
    glob_t found;
    if (glob(module_path(arena, "{clang,gcc}-*"), GLOB_BRACE, NULL, &found) != 0) return;
    fputs("lockstep: note: it has adapters for", stderr);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;
        fprintf(stderr, " %.*s", (int)strcspn(name, "."), name);
    }
    fputc('\n', stderr);
    globfree(&found);
}

/* Prints the reason if it returns null. No compiler's diagnostics can be used before it. `option`
 * is the CMake option that builds this adapter. */
static void *load_adapter(struct arena *arena, const char *name, const char *option) {
    const char *path = module_path(arena, name);
    void *adapter = dlopen(path, RTLD_NOW);
    if (!adapter && access(path, F_OK) != 0) {
        fprintf(stderr, "lockstep: error: this build does not support %s (there is no %s)\n", name,
                path);
        list_adapters(arena);
        fprintf(stderr, "lockstep: note: to add it, build Lockstep with %s\n", option);
    } else if (!adapter) {
        fprintf(stderr, "lockstep: error: %s\n", dlerror());
    }
    return adapter;
}

/* GCC's internals differ with its target, of which only its symbols are a sure sign. */
static const char *gcc_architecture(void) {
    if (dlsym(RTLD_DEFAULT, "ix86_tune")) return "x86_64";
    return dlsym(RTLD_DEFAULT, "aarch64_tune") ? "aarch64" : NULL;
}

LOCKSTEP_EXPORT int plugin_init(void *plugin, struct gcc_version *version) {
    const char *architecture = gcc_architecture();
    if (!architecture) {
        fputs("lockstep: warning: Lockstep has no vector code for this target, so SPMD code runs "
              "on one lane\n",
              stderr);
        return 0;
    }
    struct arena arena = {0};
    const char *name =
        arena_printf(&arena, "gcc-%lu-%s", strtoul(version->base, NULL, 10), architecture);
    void *adapter = load_adapter(&arena, name, "this compiler in -DLOCKSTEP_OTHER_GCC=LIST");
    arena_free(&arena);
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
    struct arena arena = {0};
    if (!load_adapter(&arena, arena_printf(&arena, "clang-%u", major),
                      "-DLOCKSTEP_CLANG_19=ON for Clang 19, or with libclang-22-dev installed for "
                      "Clang 22; no other Clang is supported"))
        _exit(EXIT_FAILURE);
    arena_free(&arena);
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

/* What every plugin needs of the core, beside annotation_rules.h; one that is built on LLVM also
 * uses host/host.h. docs/ir-contract.md describes the IR that a plugin hands over. */
#ifndef LOCKSTEP_CORE_H
#define LOCKSTEP_CORE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCKSTEP_EXPORT __attribute__((visibility("default")))

enum lockstep_severity { LOCKSTEP_ERROR, LOCKSTEP_NOTE };

/* `file` is null where no place in the source is to blame. */
struct lockstep_location {
    const char *file;
    unsigned line, column;
};

/* Line information for the code: none, DWARF's tables, or only .file and .loc directives. */
enum lockstep_lines { LOCKSTEP_NO_LINES, LOCKSTEP_LINE_TABLES, LOCKSTEP_LINE_DIRECTIVES };

/* What the user's compiler was asked to do. */
struct lockstep_host {
    const char *source_name;
    const char *triple;
    /* LLVM's name for the -march processor, and the enabled features as "+avx2,+fma". */
    const char *cpu, *features;
    /* Whether the command line has -march, or an -m flag that picks a vector instruction set. */
    bool names_isa;
    bool position_independent;
    enum lockstep_lines lines;
    /* The plugin's options, each as "KEY=VALUE". */
    const char *const *options;
    size_t option_count;
    /* Notes follow the error that they explain. */
    void (*diagnose)(void *context, enum lockstep_severity severity, struct lockstep_location where,
                     const char *message);
    void *context;
};

/* Reports each bad option. This one is in lockstep.so, so that calling it does not load LLVM. */
LOCKSTEP_EXPORT bool lockstep_check_options(const struct lockstep_host *host);

/* Compiles a module of SPMD code, given as textual IR, to assembly in AT&T or GNU syntax. Returns
 * text for the caller to free, or null after errors. */
LOCKSTEP_EXPORT char *lockstep_compile_text(const struct lockstep_host *host, const char *ir);

/* Loads LLVM and the core that goes with it, and finds lockstep_compile_text there. Returns null
 * after an error. This one is in lockstep.so too. */
LOCKSTEP_EXPORT __typeof__(lockstep_compile_text) *
lockstep_load_core(const struct lockstep_host *host);

#ifdef __cplusplus
}
#endif

#endif

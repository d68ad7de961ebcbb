#include "pipeline/dump.h"
#include "options/options.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A failure shows when the file is opened. */
static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0777);
        *slash = '/';
    }
}

void dump_bytes(struct unit *unit, const char *suffix, const void *bytes, size_t count) {
    const char *name = basename(unit->host->source_name), *dot = strrchr(name, '.');
    int stem_length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    char *path = arena_printf(unit->arena, "%s/%.*s.%s", unit->options->dump_directory, stem_length,
                              name, suffix);
    make_parents(path);
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(bytes, 1, count, file) == count;
    if (file && fclose(file) == 0 && written) return;
    report_error(unit, NULL, "cannot write '%s': %s", path, strerror(errno));
    if (file) remove(path);
}

static void dump_module(struct unit *unit, unsigned number, const char *step) {
    const char *suffix = arena_printf(unit->arena, "%02u.%s.ll", number, step);
    if (unit->machine)
        suffix =
            arena_printf(unit->arena, "%s.%s", unit->isa ? unit->isa->name : unit->cpu, suffix);
    char *text = LLVMPrintModuleToString(unit->module);
    dump_bytes(unit, suffix, text, strlen(text));
    LLVMDisposeMessage(text);
}

void verify_module(struct unit *unit, const char *step) {
    char *message;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        report_error(unit, NULL, "internal error: invalid IR after '%s': %.2000s", step, message);
    LLVMDisposeMessage(message);
}

/* Debug information is left out of the check: only its lines are kept true, for messages. */
void inspect_module(struct unit *unit, unsigned number, const char *step) {
    if (!unit->options->dump_directory || unit->error_count) return;
    dump_module(unit, number, step);
    struct unit stripped = *unit;
    stripped.module = LLVMCloneModule(unit->module);
    LLVMStripModuleDebugInfo(stripped.module);
    verify_module(&stripped, step);
    LLVMDisposeModule(stripped.module);
    unit->error_count = stripped.error_count;
}

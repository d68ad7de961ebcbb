#include "pipeline/dump.h"
#include "options/options.h"

#include <errno.h>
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

void dump_text(struct unit *unit, const char *suffix, const char *text) {
    const char *name = basename(unit->host->source_name), *dot = strrchr(name, '.');
    int stem_length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    char *path = arena_printf(unit->arena, "%s/%.*s.%s", unit->options->dump_directory, stem_length,
                              name, suffix);
    make_parents(path);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written) return;
    report_error(unit, NULL, "cannot write '%s': %s", path, strerror(errno));
    if (file) remove(path);
}

void dump_module(struct unit *unit, unsigned number, const char *step) {
    const char *suffix = arena_printf(unit->arena, "%02u.%s.ll", number, step);
    if (unit->isa) suffix = arena_printf(unit->arena, "%s.%s", unit->isa->name, suffix);
    char *text = LLVMPrintModuleToString(unit->module);
    dump_text(unit, suffix, text);
    LLVMDisposeMessage(text);
}

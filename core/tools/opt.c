/* lockstep-opt: runs the core's passes on a file of IR, with neither host compiler. */
#include "options/options.h"
#include "pipeline/driver.h"
#include "pipeline/text.h"

#include <error.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: lockstep-opt [OPTION]... FILE\n"
    "Runs the passes on an SPMD module (- is the standard input), and prints the result.\n"
    "  --until=PASS     stop after this pass\n"
    "  --only=PASS,...  run just these passes\n"
    "  --list           print the passes' names\n"
    "  --triple=TRIPLE  the target; x86_64-pc-linux-gnu by default\n"
    "  -p KEY=VALUE     an option of the plugin, such as isa=avx2\n"
    "  -S               print assembly, not IR\n";

struct request {
    struct lockstep_host host;
    const char *until, *only;
    bool wants_assembly;
};

static void print_diagnostic(void *context, enum lockstep_severity severity,
                             struct lockstep_location where, const char *message) {
    (void)context;
    if (where.file) fprintf(stderr, "%s:%u:%u: ", where.file, where.line, where.column);
    fprintf(stderr, "%s: %s\n", severity == LOCKSTEP_ERROR ? "error" : "note", message);
}

static struct request read_arguments(struct arena *arena, int argc, char **argv) {
    static const struct option flags[] = {
        {"until", required_argument, NULL, 'u'}, {"only", required_argument, NULL, 'o'},
        {"list", no_argument, NULL, 'l'},        {"triple", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0}};
    struct request request = {.host = {.triple = "x86_64-pc-linux-gnu",
                                       .names_isa = true,
                                       .position_independent = true,
                                       .diagnose = print_diagnostic}};
    name_list options = {0};
    for (int flag; (flag = getopt_long(argc, argv, "p:S", flags, NULL)) != -1;) {
        switch (flag) {
        case 'u': request.until = optarg; break;
        case 'o': request.only = optarg; break;
        case 't': request.host.triple = optarg; break;
        case 'p': push(arena, options, optarg); break;
        case 'S': request.wants_assembly = true; break;
        case 'l':
            for (const struct pass *pass = passes; pass->name; pass++) puts(pass->name);
            exit(EXIT_SUCCESS);
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: exit(EXIT_USAGE);
        }
    }
    if (optind != argc - 1) error(EXIT_USAGE, 0, "error: name one file; see --help");
    request.host.source_name = argv[optind];
    request.host.options = options.at;
    request.host.option_count = options.count;
    return request;
}

static const struct pass *find_pass(const char *name) {
    const struct pass *pass = passes;
    while (pass->name && strcmp(pass->name, name) != 0) pass++;
    if (!pass->name) error(EXIT_USAGE, 0, "error: no pass is named '%s'; see --list", name);
    return pass;
}

static const struct pass *select_passes(struct arena *arena, const struct request *request) {
    ARRAY_OF(struct pass) list = {0};
    if (request->only) {
        for (char *rest = arena_printf(arena, "%s", request->only); rest;)
            push(arena, list, *find_pass(strsep(&rest, ",")));
    } else {
        const struct pass *end = request->until ? find_pass(request->until) + 1 : NULL;
        for (const struct pass *pass = passes; pass->name && pass != end; pass++)
            push(arena, list, *pass);
    }
    push(arena, list, (struct pass){0});
    return list.at;
}

static const char *read_file(struct arena *arena, const char *path) {
    LLVMMemoryBufferRef buffer;
    char *message;
    if (strcmp(path, "-") == 0 ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &message)
                               : LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        error(EXIT_FAILURE, 0, "error: cannot read '%s': %s", path, message);
    const char *text =
        arena_printf(arena, "%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return text;
}

static bool print_result(struct unit *unit, bool wants_assembly) {
    char *text = wants_assembly ? emit_assembly(unit) : LLVMPrintModuleToString(unit->module);
    bool printed = text && fputs(text, stdout) >= 0;
    if (wants_assembly)
        free(text);
    else
        LLVMDisposeMessage(text);
    return printed;
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct request request = read_arguments(&arena, argc, argv);
    const struct pass *list = select_passes(&arena, &request);
    const char *ir = read_file(&arena, request.host.source_name);

    LLVMContextRef context = LLVMContextCreate();
    struct unit unit;
    bool done = open_unit(&unit, &request.host, context) && parse_module(&unit, ir) &&
                run_pipeline(&unit, list) && print_result(&unit, request.wants_assembly);
    close_unit(&unit);
    LLVMContextDispose(context);
    arena_free(&arena);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

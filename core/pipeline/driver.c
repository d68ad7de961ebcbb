/* The front stage runs once, and the CPU stage on a copy of its result for each target. The first
 * copy holds all that must exist once, such as variables. The others are linked into it, and each
 * entry then picks among its versions. */
#include "pipeline/driver.h"
#include "options/options.h"
#include "pipeline/conventions.h"
#include "pipeline/dispatch.h"
#include "pipeline/dump.h"
#include "support/symbols.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

bool open_unit(struct unit *unit, const struct lockstep_host *host, LLVMContextRef context) {
    struct arena *arena = calloc(1, sizeof *arena);
    if (!arena) abort();
    struct options *options = new_array(arena, struct options, 1);
    bool valid = parse_options(host, arena, options);
    *unit = (struct unit){.host = host,
                          .options = options,
                          .arena = arena,
                          .context = context,
                          .builder = LLVMCreateBuilderInContext(context)};
    return valid;
}

void close_unit(struct unit *unit) {
    LLVMDisposeBuilder(unit->builder);
    arena_free(unit->arena);
    free(unit->arena);
}

void set_module(struct unit *unit, LLVMModuleRef module) {
    unit->module = module;
    unit->layout = LLVMGetModuleDataLayout(module);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
}

/* Sees to the functions that a CPU pass has added. */
static void adopt_functions(struct unit *unit) {
    for_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function) && !string_attribute(function, "target-cpu"))
            bind_to_target(unit, function);
    }
}

static void run_stage(struct unit *unit, const struct pass *list, enum stage stage) {
    for (const struct pass *pass = list; pass->name && !unit->error_count; pass++) {
        if (pass->stage != stage) continue;
        LLVMSetCurrentDebugLocation2(unit->builder, NULL);
        pass->run(unit);
        if (stage == STAGE_CPU && !unit->error_count) adopt_functions(unit);
        inspect_module(unit, (unsigned)(pass - list) + 1, pass->name);
    }
}

static void use_target(struct unit *unit, const struct target *target) {
    unit->isa = target->isa;
    unit->cpu = target->cpu;
    unit->features = target->features;
    unit->has_fma = target->has_fma;
}

static void run_cpu_stage(struct unit *unit, const struct pass *list, target_list targets,
                          unsigned number) {
    const struct target *target = &targets.at[number];
    use_target(unit, target);
    unit->machine = create_machine(unit, target->cpu, target->features);
    if (!unit->machine) return;
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function)) bind_to_target(unit, function);
    unit->makes_exports = number == 0;
    unit->makes_report = unit->options->report && number == targets.count - 1;
    run_stage(unit, list, STAGE_CPU);
    if (!unit->host->lines) LLVMStripModuleDebugInfo(unit->module);
    LLVMDisposeTargetMachine(unit->machine);
    unit->machine = NULL;
}

static LLVMModuleRef copy_for_later_target(LLVMModuleRef module) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    for_each_variable (variable, copy) {
        if (LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(variable);
        else
            define_elsewhere(variable);
    }
    for_each_function (function, copy)
        if (!has_local_linkage(function) && !is_entry(function)) drop_definition(function);
    return copy;
}

/* Linking comes last: the CPU stage takes each entry that it sees for its own. */
static void compile_versions(struct unit *unit, const struct pass *list, target_list targets) {
    name_list entries = declare_dispatchers(unit);
    LLVMModuleRef modules[ISA_COUNT] = {unit->module};
    for (unsigned i = 1; i < targets.count; i++) modules[i] = copy_for_later_target(modules[0]);
    for (unsigned i = 0; i < targets.count && !unit->error_count; i++) {
        set_module(unit, modules[i]);
        name_versions(unit, entries, targets.at[i].isa);
        run_cpu_stage(unit, list, targets, i);
    }
    set_module(unit, modules[0]);
    for (unsigned i = 1; i < targets.count; i++) {
        if (unit->error_count)
            LLVMDisposeModule(modules[i]);
        else if (LLVMLinkModules2(unit->module, modules[i]))
            report_error(unit, NULL, "internal error: cannot link the ISAs' modules");
    }
    use_target(unit, &targets.at[0]);
    if (!unit->error_count) define_dispatchers(unit, entries, targets);
}

static void pin_entries(struct unit *unit, pin_list *pins) {
    for_each_function (function, unit->module)
        if (is_entry(function)) pin_symbol(unit->arena, pins, function);
}

bool run_pipeline(struct unit *unit, const struct pass *list) {
    target_list targets = choose_targets(unit);
    if (!targets.count) return false;
    if (targets.count > 1 || !targets.at[0].is_hosts) check_conventions(unit);

    pin_list entries = {0}, variables = {0};
    pin_entries(unit, &entries);
    inspect_module(unit, 0, "input");
    run_stage(unit, list, STAGE_FRONT);
    if (unit->error_count) return false;

    pin_entries(unit, &entries);
    for_each_variable (variable, unit->module) pin_symbol(unit->arena, &variables, variable);
    if (targets.count == 1)
        run_cpu_stage(unit, list, targets, 0);
    else
        compile_versions(unit, list, targets);
    if (unit->error_count) return false;

    unpin_symbols(unit->module, variables);
    verify_module(unit, "the last pass");
    if (unit->error_count) return false;
    run_module_passes(unit, "globaldce");
    unpin_symbols(unit->module, entries);
    unit->isa = NULL;
    inspect_module(unit, 99, "output");
    return !unit->error_count;
}

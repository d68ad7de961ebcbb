/* For each architecture: copy the module, give each kernel an entry, lower, optimise and emit.
 * LLVM's back ends infer address spaces, once the pointers' origins are in plain view. */
#include "gpu/gpu.h"
#include "bundle/bundle.h"
#include "math/link.h"
#include "options/options.h"
#include "pipeline/dump.h"
#include "support/edit.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* Its PTX runs on every later GPU. */
static const char DEFAULT_ARCHITECTURE[] = "sm_70";

static const struct gpu_target *const targets[] = {
    &nvptx_target,
#if SUPPORTS_AMD_GPUS
    &amdgpu_target,
#endif
};

/* The number keeps it apart from other kernels, and from all that the driver defines. */
static const char *symbol_for(struct unit *unit, const struct kernel *kernel, unsigned number) {
    char *symbol = arena_printf(unit->arena, "%s_kernel%u", source_name(kernel->stub), number);
    for (char *letter = symbol; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter)) *letter = '_';
    return symbol;
}

static LLVMValueRef body_in(const struct unit *unit, const struct kernel *kernel) {
    return LLVMGetNamedFunction(unit->module, name_of(kernel->body));
}

/* A GPU has no atomics on a work-item's own memory, and needs none. */
static void lower_private_atomics(struct unit *unit) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function)
            if (LLVMIsAAllocaInst(updated_object(inst))) make_non_atomic(unit, inst);
    inline_marked_calls(unit);
}

static LLVMValueRef entry_in(const struct unit *unit, const struct kernel *kernel) {
    return LLVMGetNamedFunction(unit->module, kernel->gpu_symbol);
}

static void lower_module(struct unit *unit, const struct gpu_target *target, kernel_list kernels) {
    for_each (kernel, kernels) {
        if (!kernel->multiples) check_sizes_for_gpu(unit, target, kernel);
        place_shared_variables(unit, target, kernel, body_in(unit, kernel));
        add_entry(unit, target, kernel, body_in(unit, kernel));
    }
    keep_only_entries(unit, target);
    lower_library_calls(unit, target);
    link_math(unit);
    if (target->estimates) lower_estimates(unit, target->estimates);
    for_each (kernel, kernels)
        if (!kernel->multiples) check_for_gpu(unit, target, kernel, body_in(unit, kernel));
    if (unit->error_count) return;
    for_each (kernel, kernels) {
        LLVMValueRef body = body_in(unit, kernel);
        if (prepare_gpu_loops(unit, kernel, body) && target->allow_more_registers)
            target->allow_more_registers(entry_in(unit, kernel));
        if (kernel->observes_lanes) lower_lane_builtins(unit, target, body);
    }
    lower_gpu_builtins(unit, target);
    target->adapt_module(unit);
    inspect_module(unit, 1, "lowered");
    run_module_passes(unit, "default<O3>");
    for_each (kernel, kernels)
        if (!kernel->multiples || !has_free_threads(kernel))
            start_loads_early(unit, entry_in(unit, kernel));
    lower_private_atomics(unit);
    combine_atomics(unit, target);
    inspect_module(unit, 2, "optimised");
    /* The optimiser forms intrinsics of its own, and a back end aborts on one that it lacks. */
    for_each (kernel, kernels) check_for_gpu(unit, target, kernel, entry_in(unit, kernel));
}

/* FNV-1a. */
static uint64_t hash_of(struct code code) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < code.bytes; i++)
        hash = (hash ^ (unsigned char)code.at[i]) * 0x100000001b3;
    return hash;
}

static struct code emit_code(struct unit *unit, const struct gpu_target *target,
                             LLVMValueRef blamed) {
    LLVMStripModuleDebugInfo(unit->module);
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module,
                                            target->link ? LLVMObjectFile : LLVMAssemblyFile,
                                            &message, &buffer)) {
        report_error(unit, blamed, "internal error: %s", message);
        LLVMDisposeMessage(message);
        return (struct code){0};
    }
    struct code code = new_code(unit->arena, LLVMGetBufferSize(buffer));
    memcpy(code.at, LLVMGetBufferStart(buffer), code.bytes);
    LLVMDisposeMemoryBuffer(buffer);
    return target->link && !unit->error_count ? target->link(unit, code, blamed) : code;
}

/* Gives the unit a copy of its module, for this GPU. */
static void bind_to_gpu(struct unit *unit, const struct gpu_target *target,
                        const struct gpu_architecture *architecture) {
    unit->cpu = architecture->name;
    unit->features = architecture->features;
    unit->has_fma = true;
    unit->has_estimates = target->estimates;
    target->initialise();
    LLVMTargetRef back_end;
    LLVMGetTargetFromTriple(target->triple, &back_end, NULL);
    unit->machine =
        LLVMCreateTargetMachine(back_end, target->triple, unit->cpu, unit->features,
                                LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
    unit->module = LLVMCloneModule(unit->module);
    if (target->fix_layouts) target->fix_layouts(unit);
    unit->layout = LLVMCreateTargetDataLayout(unit->machine);
    LLVMSetTarget(unit->module, target->triple);
    LLVMSetModuleDataLayout(unit->module, unit->layout);
}

/* The unit itself changes meanwhile, since the back end's errors are counted in it. */
static struct code compile_copy(struct unit *unit, const struct gpu_target *target,
                                const struct gpu_architecture *architecture, kernel_list kernels) {
    struct unit original = *unit;
    bind_to_gpu(unit, target, architecture);
    lower_module(unit, target, kernels);
    struct code code =
        unit->error_count ? (struct code){0} : emit_code(unit, target, kernels.at[0].stub);

    LLVMClearInsertionPosition(unit->builder);
    LLVMDisposeModule(unit->module);
    LLVMDisposeTargetData(unit->layout);
    LLVMDisposeTargetMachine(unit->machine);
    original.error_count = unit->error_count;
    *unit = original;
    return code;
}

/* Null after an error. */
static const struct gpu_architecture *find_architecture(struct unit *unit, const char *name,
                                                        LLVMValueRef blamed,
                                                        const struct gpu_target **target) {
    const char *choices = NULL;
    for (unsigned i = 0; i < COUNT_OF(targets); i++) {
        *target = targets[i];
        for (const struct gpu_architecture *each = targets[i]->architectures; each->name; each++) {
            if (strcmp(each->name, name) == 0) return each;
            choices =
                choices ? arena_printf(unit->arena, "%s, %s", choices, each->name) : each->name;
        }
    }
    report_error(unit, blamed, "cannot compile for gpu=%s; the choices are %s", name, choices);
    return NULL;
}

/* The first image of its kind is named by its extension alone. */
static void dump_image(struct unit *unit, const struct gpu_target *target, const char *architecture,
                       struct code code, image_list earlier) {
    const char *suffix = target->dump_extension;
    for_each (image, earlier)
        if (image->kind == target->image_kind)
            suffix = arena_printf(unit->arena, "%s.%s", architecture, target->dump_extension);
    dump_bytes(unit, suffix, code.at, code.bytes);
}

static void add_image(struct unit *unit, const char *name, kernel_list entries,
                      image_list *images) {
    const struct gpu_target *target;
    const struct gpu_architecture *architecture =
        find_architecture(unit, name, entries.at[0].stub, &target);
    if (!architecture) return;
    struct code code = compile_copy(unit, target, architecture, entries);
    if (unit->error_count) return;
    if (unit->options->dump_directory) dump_image(unit, target, name, code, *images);
    unsigned number = (unsigned)strtoul(strpbrk(name, "0123456789"), NULL, target->number_base);
    bool is_text = !target->link;
    push(unit->arena, *images,
         {target->image_kind, number, hash_of(code), code.bytes + is_text, code.at});
}

/* The kernels, and after them their bundled forms. */
static kernel_list with_bundles(struct unit *unit, kernel_list kernels) {
    kernel_list all = {0};
    for_each (kernel, kernels) push(unit->arena, all, *kernel);
    for_each (kernel, kernels) {
        if (unit->options->bundles != BUNDLES_NONE) kernel->bundles = plan_bundles(unit, kernel);
        for_each (bundle, kernel->bundles) {
            struct kernel bundled = build_bundled_kernel(unit, bundle, true);
            bundled.gpu_symbol = bundle->symbol =
                arena_printf(unit->arena, "%s_bundled%.0d", kernel->gpu_symbol,
                             (int)(bundle - kernel->bundles.at));
            bundled.multiples = bundle->multiples;
            push(unit->arena, all, bundled);
        }
        delete_interior(kernel->bundles);
    }
    return all;
}

image_list compile_for_gpus(struct unit *unit, kernel_list kernels) {
    image_list images = {0};
    if (unit->options->no_gpu) return images;
    name_list architectures = unit->options->gpus;
    if (!architectures.count) push(unit->arena, architectures, DEFAULT_ARCHITECTURE);
    for_each (kernel, kernels) kernel->gpu_symbol = symbol_for(unit, kernel, kernel - kernels.at);
    kernel_list entries = with_bundles(unit, kernels);
    for_each (name, architectures)
        if (!unit->error_count) add_image(unit, *name, entries, &images);
    for (unsigned i = kernels.count; i < entries.count; i++) LLVMDeleteFunction(entries.at[i].body);
    return images;
}

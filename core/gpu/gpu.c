/* For each architecture: copy the module, give each kernel an entry, lower, optimise and emit.
 * LLVM's back ends infer address spaces, once the pointers' origins are in plain view. */
#include "gpu/gpu.h"
#include "kernel/bundle.h"
#include "math/link.h"
#include "options/options.h"
#include "pipeline/dump.h"
#include "support/edit.h"
#include "support/symbols.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* Its PTX runs on every later GPU. */
static const char DEFAULT_ARCHITECTURE[] = "sm_70";

static const struct gpu_target *const targets[] = {&nvptx_target};

/* The number keeps it apart from other kernels, and from all that the driver defines. */
static const char *symbol_for(struct unit *unit, const struct kernel *kernel, unsigned number) {
    char *symbol = arena_printf(unit->arena, "%s_kernel%u", source_name(kernel->stub), number);
    for (char *letter = symbol; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter)) *letter = '_';
    return symbol;
}

static void forget_host(LLVMValueRef function) {
    static const char *const strings[] = {"target-cpu",
                                          "target-features",
                                          "tune-cpu",
                                          "frame-pointer",
                                          "probe-stack",
                                          "patchable-function-entry",
                                          "instrument-function-entry",
                                          "instrument-function-exit",
                                          "instrument-function-entry-inlined",
                                          "instrument-function-exit-inlined",
                                          "fentry-call"};
    static const char *const flags[] = {"ssp",     "sspstrong", "sspreq",
                                        "uwtable", "optsize",   "minsize"};
    for (unsigned i = 0; i < COUNT_OF(strings); i++) remove_string_attribute(function, strings[i]);
    for (unsigned i = 0; i < COUNT_OF(flags); i++) remove_attribute(function, flags[i]);
}

static void make_internal(LLVMValueRef global) {
    LLVMSetSection(global, "");
    if (LLVMIsDeclaration(global)) return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void keep_only_entries(struct unit *unit, const struct gpu_target *target) {
    for_each_variable (global, unit->module) {
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global);
        else
            make_internal(global);
    }
    for_each_function (function, unit->module) {
        forget_host(function);
        if (LLVMGetFunctionCallConv(function) != target->kernel_convention) make_internal(function);
    }
    run_module_passes(unit, "globaldce");
}

/* The entry's parameters have the layout of the packed arguments. These types are sure of it as
 * they are; the rest are passed as bytes. */
static bool passes_as_value(const struct unit *unit, const struct argument *argument,
                            LLVMTypeRef type) {
    uint64_t bits = LLVMSizeOfTypeInBits(unit->layout, type);
    return !argument->is_indirect && is_scalar(type) && (bits == 32 || bits == 64);
}

static void add_parameter_attribute(struct unit *unit, LLVMValueRef function, unsigned position,
                                    const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(function, position + 1, make_attribute(unit, name, value));
}

static LLVMValueRef receive_argument(struct unit *unit, const struct kernel *kernel, unsigned i,
                                     LLVMValueRef entry, unsigned position) {
    const struct argument *argument = &kernel->arguments[i];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel->body, i));
    LLVMValueRef parameter = LLVMGetParam(entry, position);
    if (passes_as_value(unit, argument, type)) {
        /* LLVM would take `restrict` to mean that other work-items do not write there either. */
        bool is_restrict =
            LLVMGetEnumAttributeAtIndex(kernel->stub, i + 1, attribute_kind("noalias"));
        if (is_restrict && !kernel->has_barrier && !kernel->observes_lanes)
            add_parameter_attribute(unit, entry, position, "noalias", 0);
        unsigned multiple =
            i < LLVMCountParams(kernel->stub) && kernel->multiples ? kernel->multiples[i] : 0;
        if (!multiple) return parameter;
        if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
            return LLVMBuildAnd(unit->builder, parameter, const_int(type, -(int64_t)multiple), "");
        add_parameter_attribute(unit, entry, position, "align", multiple);
        return parameter;
    }
    LLVMTypeRef bytes = LLVMArrayType2(int_type(unit, 8), argument->bytes);
    LLVMAddAttributeAtIndex(entry, position + 1,
                            LLVMCreateTypeAttribute(unit->context, attribute_kind("byval"), bytes));
    add_parameter_attribute(unit, entry, position, "align", packed_alignment(argument));
    if (argument->is_indirect) return parameter;
    LLVMValueRef value = LLVMBuildLoad2(unit->builder, type, parameter, "");
    LLVMSetAlignment(value, packed_alignment(argument));
    return value;
}

static void add_entry(struct unit *unit, const struct gpu_target *target,
                      const struct kernel *kernel, LLVMValueRef body) {
    unsigned count = LLVMCountParams(body), passed = 0;
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(body, i));
        if (kernel->arguments[i].bytes)
            types[passed++] =
                passes_as_value(unit, &kernel->arguments[i], type) ? type : pointer_type(unit);
    }
    LLVMValueRef entry = add_function_like(unit, body, "entry",
                                           LLVMFunctionType(void_type(unit), types, passed, false));
    LLVMValueRef namesake = find_symbol(unit->module, kernel->gpu_symbol);
    if (namesake) set_name(namesake, "renamed");
    set_name(entry, kernel->gpu_symbol);
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(entry, target->kernel_convention);

    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, entry, "entry"));
    LLVMValueRef *values = new_array(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0, position = 0; i < count; i++)
        values[i] = kernel->arguments[i].bytes
                        ? receive_argument(unit, kernel, i, entry, position++)
                        : LLVMConstNull(LLVMTypeOf(LLVMGetParam(body, i)));
    mark_for_inlining(unit, build_call(unit, body, values, count));
    LLVMBuildRetVoid(unit->builder);
}

/* The copy's allocas are in the same order as the original's. */
static void place_shared_variables(struct unit *unit, const struct gpu_target *target,
                                   const struct kernel *kernel, LLVMValueRef body) {
    struct map is_shared = {.arena = unit->arena};
    for_each (local, kernel->shared) map_add(&is_shared, *local);
    LLVMValueRef original = first_instruction(kernel->body);
    for_each_in_block (local, LLVMGetEntryBasicBlock(body)) {
        if (map_get(&is_shared, original)) {
            LLVMTypeRef type =
                LLVMArrayType2(int_type(unit, 8), MAX(fixed_alloca_bytes(unit, local), 1));
            LLVMValueRef global =
                LLVMAddGlobalInAddressSpace(unit->module, type, "shared", target->shared_space);
            LLVMSetInitializer(global, LLVMGetUndef(type));
            LLVMSetLinkage(global, LLVMInternalLinkage);
            LLVMSetAlignment(global, LLVMGetAlignment(local));
            replace_instruction(local, LLVMConstAddrSpaceCast(global, pointer_type(unit)));
        }
        original = LLVMGetNextInstruction(original);
    }
}

static void check_sizes(struct unit *unit, const struct gpu_target *target,
                        const struct kernel *kernel) {
    const char *name = source_name(kernel->stub);
    if (kernel->argument_bytes > target->most_argument_bytes)
        report_error(unit, kernel->stub,
                     "the arguments of '%s' take %llu bytes, and a GPU allows %llu; pass a pointer "
                     "to a buffer, or build with gpu=none",
                     name, (unsigned long long)kernel->argument_bytes,
                     (unsigned long long)target->most_argument_bytes);
    if (kernel->shared_bytes > target->most_shared_bytes)
        report_error(unit, kernel->stub,
                     "the __groupshared variables of '%s' take %llu bytes, and a GPU allows %llu; "
                     "use ls_dynamic_shared(), or build with gpu=none",
                     name, (unsigned long long)kernel->shared_bytes,
                     (unsigned long long)target->most_shared_bytes);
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

static void lower_module(struct unit *unit, const struct gpu_target *target, kernel_list kernels) {
    for_each (kernel, kernels) {
        if (!kernel->multiples) check_sizes(unit, target, kernel);
        place_shared_variables(unit, target, kernel, body_in(unit, kernel));
        add_entry(unit, target, kernel, body_in(unit, kernel));
    }
    keep_only_entries(unit, target);
    lower_library_calls(unit, target);
    link_math(unit);
    for_each (kernel, kernels)
        if (!kernel->multiples) check_for_gpu(unit, target, kernel, body_in(unit, kernel));
    if (unit->error_count) return;
    for_each (kernel, kernels)
        if (kernel->observes_lanes) lower_lane_builtins(unit, target, body_in(unit, kernel));
    lower_gpu_builtins(unit, target);
    for_each (kernel, kernels)
        if (prepare_gpu_loops(unit, kernel, body_in(unit, kernel)))
            target->allow_more_registers(LLVMGetNamedFunction(unit->module, kernel->gpu_symbol));
    run_module_passes(unit, "default<O3>");
    lower_private_atomics(unit);
    combine_atomics(unit, target);
    /* The optimiser forms intrinsics of its own, and a back end aborts on one that it lacks. */
    for_each (kernel, kernels)
        check_for_gpu(unit, target, kernel, LLVMGetNamedFunction(unit->module, kernel->gpu_symbol));
}

/* FNV-1a. */
static uint64_t hash_of(const char *text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static const char *emit_text(struct unit *unit) {
    LLVMStripModuleDebugInfo(unit->module);
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMAssemblyFile, &message,
                                            &buffer)) {
        report_error(unit, NULL, "internal error: %s", message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    const char *text = arena_printf(unit->arena, "%.*s", (int)LLVMGetBufferSize(buffer),
                                    LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return text;
}

/* Returns null after errors. */
static const char *compile_copy(struct unit *host_unit, const struct gpu_target *target,
                                const char *architecture, kernel_list kernels) {
    struct unit unit = *host_unit;
    unit.cpu = architecture;
    unit.features = target->features_of(architecture);
    unit.has_fma = true;
    target->initialise();
    LLVMTargetRef back_end;
    LLVMGetTargetFromTriple(target->triple, &back_end, NULL);
    unit.machine =
        LLVMCreateTargetMachine(back_end, target->triple, unit.cpu, unit.features,
                                LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
    unit.layout = LLVMCreateTargetDataLayout(unit.machine);
    unit.module = LLVMCloneModule(host_unit->module);
    LLVMSetTarget(unit.module, target->triple);
    LLVMSetModuleDataLayout(unit.module, unit.layout);

    lower_module(&unit, target, kernels);
    const char *text = unit.error_count ? NULL : emit_text(&unit);

    LLVMClearInsertionPosition(unit.builder);
    LLVMDisposeModule(unit.module);
    LLVMDisposeTargetData(unit.layout);
    LLVMDisposeTargetMachine(unit.machine);
    host_unit->error_count = unit.error_count;
    return text;
}

static const struct gpu_target *target_for(struct unit *unit, const char *architecture,
                                           LLVMValueRef blamed) {
    for (unsigned i = 0; i < COUNT_OF(targets); i++) {
        if (!starts_with(architecture, targets[i]->prefix)) continue;
        if (targets[i]->features_of(architecture)) return targets[i];
        report_error(unit, blamed, "cannot compile for gpu=%s; the choices are %s", architecture,
                     targets[i]->architectures);
        return NULL;
    }
    report_error(unit, blamed, "cannot compile for gpu=%s: AMD GPUs are not supported yet",
                 architecture);
    return NULL;
}

/* The kernels, and after them the bundled form of each that has one. */
static kernel_list with_bundles(struct unit *unit, kernel_list kernels) {
    kernel_list all = {0};
    for_each (kernel, kernels) push(unit->arena, all, *kernel);
    for_each (kernel, kernels) {
        if (unit->options->bundles != BUNDLES_NONE) kernel->bundle = plan_bundle(unit, kernel);
        if (!kernel->bundle) continue;
        struct kernel bundled = build_bundled_kernel(unit, kernel->bundle, true);
        bundled.gpu_symbol = kernel->bundle_symbol =
            arena_printf(unit->arena, "%s_bundled", kernel->gpu_symbol);
        bundled.multiples = kernel->bundle->multiples;
        push(unit->arena, all, bundled);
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

    for_each (architecture, architectures) {
        const struct gpu_target *target = target_for(unit, *architecture, kernels.at[0].stub);
        const char *text = target ? compile_copy(unit, target, *architecture, entries) : NULL;
        if (!text) break;
        if (unit->options->dump_directory)
            dump_text(unit,
                      images.count ? arena_printf(unit->arena, "%s.%s", *architecture,
                                                  target->dump_extension)
                                   : target->dump_extension,
                      text);
        unsigned number = (unsigned)strtoul(*architecture + strlen(target->prefix), NULL, 10);
        push(unit->arena, images,
             {target->image_kind, number, hash_of(text), strlen(text) + 1, text});
    }
    for (unsigned i = kernels.count; i < entries.count; i++) LLVMDeleteFunction(entries.at[i].body);
    return images;
}

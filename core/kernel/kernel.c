/* The pass that compiles kernels: the order of its steps. */
#include "kernel/kernel.h"
#include "bundle/bundle.h"
#include "check/check.h"
#include "front/builtins.h"
#include "gpu/gpu.h"
#include "options/options.h"
#include "support/edit.h"

static LLVMValueRef find_kernel_builtin(LLVMValueRef function) {
    for_each_instruction (inst, function)
        if (builtin_traits[builtin_of(inst)].needs_kernel) return inst;
    return NULL;
}

/* Kernels have inlined their own copies by now. A helper that is external must still exist for
 * ordinary callers, which it is most likely never to have. */
static void forbid_outside_kernels(struct unit *unit, LLVMValueRef function) {
    LLVMValueRef use = find_kernel_builtin(function);
    if (!use) return;
    if (string_attribute(function, "lockstep-spmd")) {
        report_error(unit, use, "positions, barriers and shared memory exist only in a __kernel");
        return;
    }
    const char *name = source_name(function);
    delete_body(function);
    remove_attribute(function, "memory");
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, function, "entry"));
    build_named_call(unit, "__lockstep_outside_kernel", void_type(unit),
                     VALUES(LLVMBuildGlobalString(unit->builder, name, "name")));
    LLVMBuildUnreachable(unit->builder);
}

static kernel_list find_kernels(struct unit *unit) {
    kernel_list kernels = {0};
    for_each_function (function, unit->module) {
        if (!string_attribute(function, "lockstep-kernel") || LLVMIsDeclaration(function)) continue;
        LLVMTypeRef type = LLVMGlobalGetValueType(function);
        bool returns_struct = LLVMCountParams(function) &&
                              LLVMGetEnumAttributeAtIndex(function, 1, attribute_kind("sret"));
        if (LLVMGetReturnType(type) != void_type(unit) || returns_struct)
            report_error(unit, function, "the kernel '%s' must return void", source_name(function));
        else if (LLVMIsFunctionVarArg(type))
            report_error(unit, function, "the kernel '%s' cannot take variable arguments",
                         source_name(function));
        else
            push(unit->arena, kernels, {.stub = function});
    }
    return kernels;
}

/* No faster, but it lets the transformation be tested without a GPU. */
static void bundle_for_cpu(struct unit *unit, struct kernel *kernel) {
    bundle_list bundles = plan_bundles(unit, kernel);
    if (!bundles.count) return;
    struct kernel bundled = build_bundled_kernel(unit, bundles.at, false);
    delete_interior(bundles);
    LLVMDeleteFunction(kernel->body);
    *kernel = bundled;
}

static void compile_each(struct unit *unit, kernel_list kernels) {
    for_each (kernel, kernels) lay_out_arguments(unit, kernel);
    prepare_bodies(unit, kernels);
    if (unit->error_count) return;
    for_each (kernel, kernels) refuse_divergent_barriers(unit, kernel);
    if (unit->error_count) return;
    image_list images = compile_for_gpus(unit, kernels);
    for_each (kernel, kernels) watch_barriers(unit, kernel);
    if (unit->options->bundles == BUNDLES_ALL && !unit->options->check)
        for_each (kernel, kernels) bundle_for_cpu(unit, kernel);
    for_each (kernel, kernels) build_group_runner(unit, kernel);
    if (unit->error_count) return;
    for_each (kernel, kernels) LLVMDeleteFunction(kernel->body);
    build_stubs(unit, kernels, images);
    inline_marked_calls(unit);
}

void compile_kernels(struct unit *unit) {
    kernel_list kernels = find_kernels(unit);
    if (kernels.count && !unit->error_count) compile_each(unit, kernels);
    if (unit->error_count) return;
    for_each_function (function, unit->module) forbid_outside_kernels(unit, function);
}

/* Vector variants of the callees that were not inlined, one for each way of calling them. */
#include "pipeline/targets.h"
#include "report/explain.h"
#include "support/edit.h"
#include "widen/widen.h"

struct variant {
    LLVMValueRef source, function;
    struct gang_context context;
    unsigned lanes, fixed_lanes;
    /* How vectors are passed depends on the processor. */
    const char *cpu, *features;
};

static bool is_uniform_parameter(struct gang_context context, unsigned position) {
    return !context.parameters || is_uniform(context.parameters[position].shape);
}

static bool matches(const struct variant *a, const struct variant *b) {
    if (a->source != b->source || a->cpu != b->cpu || a->features != b->features ||
        a->lanes != b->lanes || a->fixed_lanes != b->fixed_lanes ||
        a->context.is_masked != b->context.is_masked ||
        a->context.lanes_are_iterations != b->context.lanes_are_iterations)
        return false;
    for (unsigned i = 0; i < LLVMCountParams(a->source); i++)
        if (is_uniform_parameter(a->context, i) != is_uniform_parameter(b->context, i))
            return false;
    return true;
}

static LLVMTypeRef type_of(struct unit *unit, const struct variant *variant) {
    unsigned count = LLVMCountParams(variant->source);
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count + 1),
                result = LLVMGetReturnType(LLVMGlobalGetValueType(variant->source));
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(LLVMGetParam(variant->source, i));
        if (!is_uniform_parameter(variant->context, i))
            types[i] = wide_type(unit, types[i], variant->lanes);
    }
    types[count] = LLVMVectorType(int_type(unit, 1), variant->lanes);
    return LLVMFunctionType(result == void_type(unit) ? result
                                                      : wide_type(unit, result, variant->lanes),
                            types, count + 1, false);
}

static void define_variant(struct workshop *workshop, const struct variant *variant,
                           struct instance instance) {
    struct unit *unit = workshop->unit;
    if (!prepare_instance(unit, variant->source, variant->context, &instance)) return;
    explain_code(instance.shapes);
    unsigned count = LLVMCountParams(variant->source);
    struct wide *arguments = new_array(unit->arena, struct wide, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = uniform_wide(unit->arena, NULL);
        *(is_uniform_parameter(variant->context, i) ? &arguments[i].rows->scalar
                                                    : &arguments[i].rows->vector) =
            LLVMGetParam(variant->function, i);
    }
    build_at_end(unit, append_block(unit, variant->function, ""));
    struct mask mask = {
        .rows = {variant->context.is_masked ? LLVMGetLastParam(variant->function) : NULL}};
    LLVMValueRef result =
        widen_function(workshop, &instance, (struct gang){variant->lanes, 1}, arguments, mask);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(variant->function));
    if (type == void_type(unit))
        LLVMBuildRetVoid(unit->builder);
    else
        LLVMBuildRet(unit->builder, !result ? LLVMGetPoison(type)
                                    : LLVMTypeOf(result) == type
                                        ? result
                                        : build_splat(unit, result, variant->lanes));
}

LLVMValueRef variant_of(struct workshop *workshop, LLVMValueRef function,
                        struct gang_context context, unsigned lanes,
                        const struct instance *caller) {
    struct unit *unit = workshop->unit;
    struct variant wanted = {function,  NULL,          context, lanes, caller->fixed_lanes,
                             unit->cpu, unit->features};
    for_each (variant, workshop->variants)
        if (matches(*variant, &wanted)) return (*variant)->function;

    struct variant *variant = new_array(unit->arena, struct variant, 1);
    *variant = wanted;
    variant->function = add_function_like(unit, function, "lanes", type_of(unit, variant));
    remove_string_attribute(variant->function, "lockstep-body");
    bind_to_target(unit, variant->function);
    push(unit->arena, workshop->variants, variant);
    LLVMBasicBlockRef position = LLVMGetInsertBlock(unit->builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(unit->builder);
    define_variant(workshop, variant,
                   (struct instance){.fixed_lanes = caller->fixed_lanes,
                                     .fixes_all_loops = caller->fixes_all_loops});
    build_at_end(unit, position);
    LLVMSetCurrentDebugLocation2(unit->builder, location);
    return variant->function;
}

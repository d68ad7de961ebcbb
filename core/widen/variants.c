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

/* With AVX-512, LLVM crashes on an argument that is a vector of one truth value. */
static LLVMTypeRef passed_type(struct unit *unit, LLVMTypeRef type, unsigned lanes) {
    return lanes == 1 && type == int_type(unit, 1) ? type : wide_type(unit, type, lanes);
}

static LLVMValueRef receive(struct unit *unit, const struct variant *variant, unsigned position) {
    LLVMValueRef parameter = LLVMGetParam(variant->function, position);
    return LLVMTypeOf(parameter) == int_type(unit, 1) ? build_splat(unit, parameter, 1) : parameter;
}

LLVMValueRef build_variant_call(struct unit *unit, LLVMValueRef variant, LLVMValueRef *arguments,
                                unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (LLVMTypeOf(arguments[i]) != LLVMTypeOf(LLVMGetParam(variant, i)))
            arguments[i] = build_get_lane(unit, arguments[i], 0);
    return build_call(unit, variant, arguments, count);
}

static LLVMTypeRef type_of(struct unit *unit, const struct variant *variant) {
    unsigned count = LLVMCountParams(variant->source);
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count + 1),
                result = LLVMGetReturnType(LLVMGlobalGetValueType(variant->source));
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(LLVMGetParam(variant->source, i));
        if (!is_uniform_parameter(variant->context, i))
            types[i] = passed_type(unit, types[i], variant->lanes);
    }
    types[count] = passed_type(unit, int_type(unit, 1), variant->lanes);
    return LLVMFunctionType(result == void_type(unit) ? result
                                                      : wide_type(unit, result, variant->lanes),
                            types, count + 1, false);
}

static void define_variant(struct workshop *workshop, const struct variant *variant,
                           struct instance instance) {
    struct unit *unit = workshop->unit;
    if (!prepare_instance(unit, variant->source, variant->context, &instance)) return;
    explain_variant(instance.shapes, variant->source, variant->lanes);
    unsigned count = LLVMCountParams(variant->source);
    struct wide *arguments = new_array(unit->arena, struct wide, count);
    build_at_end(unit, append_block(unit, variant->function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = uniform_wide(unit->arena, NULL);
        if (is_uniform_parameter(variant->context, i))
            arguments[i].rows->scalar = LLVMGetParam(variant->function, i);
        else
            arguments[i].rows->vector = receive(unit, variant, i);
    }
    struct mask mask = {
        .rows = {variant->context.is_masked ? receive(unit, variant, count) : NULL}};
    LLVMValueRef result =
        widen_function(workshop, &instance, (struct gang){variant->lanes, 1}, arguments, mask);
    build_return(unit, result, variant->lanes);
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

#include "front/builtins.h"

#include <string.h>

#define PREFIX "lockstep."

const struct builtin_traits builtin_traits[BUILTIN_COUNT] = {
    [BUILTIN_LANE] = {"lane", .observes_lanes = true, .is_pure = true},
    [BUILTIN_GANG_SIZE] = {"gang_size", .observes_lanes = true, .gives_uniform = true,
                           .is_pure = true},
    [BUILTIN_ANY] = {"any", .observes_lanes = true, .gives_uniform = true},
    [BUILTIN_BALLOT] = {"ballot", .observes_lanes = true, .gives_uniform = true},
    [BUILTIN_REDUCE] = {"reduce", .observes_lanes = true, .gives_uniform = true},
    [BUILTIN_SCAN] = {"scan", .observes_lanes = true},
    [BUILTIN_BROADCAST] = {"broadcast", .observes_lanes = true, .gives_uniform = true},
    [BUILTIN_SHUFFLE] = {"shuffle", .observes_lanes = true},
    [BUILTIN_RSQRT] = {"rsqrt", .is_pure = true},
    [BUILTIN_RCP] = {"rcp", .is_pure = true},
    [BUILTIN_TURN] = {"turn", .observes_lanes = true},
    [BUILTIN_COHERENT] = {"coherent", .is_pure = true},
    [BUILTIN_UNIFORM_READ] = {"uniform_read"},
    [BUILTIN_UNIFORM_WRITE] = {"uniform_write"},
    [BUILTIN_UNIFORM_LOCAL] = {"uniform_local"},
    [BUILTIN_VARYING_LOCAL] = {"varying_local", .observes_lanes = true},
    [BUILTIN_GROUPSHARED_LOCAL] = {"groupshared_local", .needs_kernel = true},
    [BUILTIN_FOREACH] = {"foreach"},
    [BUILTIN_INDEX] = {"index"},
    [BUILTIN_GLOBAL_ID] = {"global_id", .is_pure = true, .needs_kernel = true},
    [BUILTIN_LOOP_MARK] = {"loop_mark"},
    [BUILTIN_NEVER] = {"never", .gives_uniform = true},
    [BUILTIN_LOCAL_ID] = {"local_id", .is_pure = true, .needs_kernel = true},
    [BUILTIN_GROUP_ID] = {"group_id", .gives_uniform = true, .is_pure = true, .needs_kernel = true},
    [BUILTIN_LOCAL_SIZE] = {"local_size", .gives_uniform = true, .is_pure = true,
                            .needs_kernel = true},
    [BUILTIN_GROUP_COUNT] = {"group_count", .gives_uniform = true, .is_pure = true,
                             .needs_kernel = true},
    [BUILTIN_BARRIER] = {"barrier", .needs_kernel = true},
    [BUILTIN_DYNAMIC_SHARED] = {"dynamic_shared", .gives_uniform = true, .is_pure = true,
                                .needs_kernel = true},
};

enum builtin builtin_of(LLVMValueRef value) {
    LLVMValueRef callee = callee_of(value);
    if (!callee || !starts_with(name_of(callee), PREFIX)) return BUILTIN_NONE;
    const char *name = name_of(callee) + strlen(PREFIX);
    for (enum builtin builtin = BUILTIN_NONE + 1; builtin < BUILTIN_COUNT; builtin++) {
        const char *candidate = builtin_traits[builtin].name;
        if (starts_with(name, candidate) && name[strlen(candidate)] == '.') return builtin;
    }
    return BUILTIN_NONE;
}

static const char *with_type(struct unit *unit, const char *name, LLVMTypeRef type) {
    char *text = LLVMPrintTypeToString(type);
    name = arena_printf(unit->arena, "%s.%s", name, text);
    LLVMDisposeMessage(text);
    return name;
}

static void describe_effects(struct unit *unit, LLVMValueRef function, enum builtin builtin,
                             bool has_result) {
    const struct builtin_traits *traits = &builtin_traits[builtin];
    add_attribute(unit, function, "nounwind");
    add_attribute(unit, function, traits->is_pure ? "speculatable" : "convergent");
    if (builtin == BUILTIN_BARRIER) return;
    add_attribute(unit, function, "willreturn");
    if (!has_result) return;
    /* Writing memory that nothing else sees keeps a call in its place. */
    enum { NO_MEMORY = 0, INACCESSIBLE_MEMORY = 3 << 2 };
    bool can_be_dropped = traits->is_pure || traits->observes_lanes;
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        make_attribute(unit, "memory", can_be_dropped ? NO_MEMORY : INACCESSIBLE_MEMORY));
}

LLVMValueRef build_builtin(struct unit *unit, enum builtin builtin, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count) {
    const char *name = arena_printf(unit->arena, PREFIX "%s", builtin_traits[builtin].name);
    if (builtin == BUILTIN_FOREACH)
        name = with_type(unit, with_type(unit, name, LLVMTypeOf(arguments[1])),
                         LLVMTypeOf(arguments[3]));
    else
        name = with_type(unit, name, result);
    bool is_new = !LLVMGetNamedFunction(unit->module, name);
    LLVMValueRef call = build_named_call(unit, name, result, arguments, count);
    if (is_new) describe_effects(unit, callee_of(call), builtin, result != void_type(unit));
    return call;
}

const char *variable_named_by(LLVMValueRef call) {
    size_t length;
    const char *text = LLVMGetAsString(LLVMGetInitializer(operand(call, 1)), &length);
    return strrchr(text, ':') + 1;
}

#include "front/builtins.h"

#include <math.h>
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

static bool is_multiply_add(LLVMValueRef inst) {
    return calls_intrinsic(inst, "llvm.fmuladd") || calls_intrinsic(inst, "llvm.fma");
}

bool combiner_of(LLVMValueRef inst, enum combiner *combiner) {
    static const struct {
        const char *intrinsic;
        LLVMOpcode opcode;
        enum combiner combiner;
    } forms[] = {
        {NULL, LLVMAdd, COMBINE_ADD},
        {NULL, LLVMSub, COMBINE_ADD},
        {NULL, LLVMFAdd, COMBINE_ADD},
        {NULL, LLVMFSub, COMBINE_ADD},
        {NULL, LLVMMul, COMBINE_MUL},
        {NULL, LLVMFMul, COMBINE_MUL},
        {NULL, LLVMAnd, COMBINE_AND},
        {NULL, LLVMOr, COMBINE_OR},
        {NULL, LLVMXor, COMBINE_XOR},
        {"llvm.smin", LLVMCall, COMBINE_MIN},
        {"llvm.smax", LLVMCall, COMBINE_MAX},
        {"llvm.minnum", LLVMCall, COMBINE_MIN},
        {"llvm.maxnum", LLVMCall, COMBINE_MAX},
        {"llvm.minimumnum", LLVMCall, COMBINE_MIN},
        {"llvm.maximumnum", LLVMCall, COMBINE_MAX},
        {"llvm.umin", LLVMCall, COMBINE_UNSIGNED_MIN},
        {"llvm.umax", LLVMCall, COMBINE_UNSIGNED_MAX},
    };
    *combiner = COMBINE_ADD;
    for (unsigned i = 0; i < COUNT_OF(forms); i++)
        if (opcode_of(inst) == forms[i].opcode &&
            (!forms[i].intrinsic || calls_intrinsic(inst, forms[i].intrinsic))) {
            *combiner = forms[i].combiner;
            return true;
        }
    return is_multiply_add(inst);
}

bool accumulates_into(LLVMValueRef inst, unsigned position) {
    if (is_multiply_add(inst)) return position == 2;
    return position == 0 || (opcode_of(inst) != LLVMSub && opcode_of(inst) != LLVMFSub);
}

bool atomic_for_combiner(enum combiner combiner, LLVMTypeRef type, LLVMAtomicRMWBinOp *operation) {
    static const LLVMAtomicRMWBinOp on_integers[] = {
        [COMBINE_ADD] = LLVMAtomicRMWBinOpAdd,
        [COMBINE_AND] = LLVMAtomicRMWBinOpAnd,
        [COMBINE_OR] = LLVMAtomicRMWBinOpOr,
        [COMBINE_XOR] = LLVMAtomicRMWBinOpXor,
        [COMBINE_MIN] = LLVMAtomicRMWBinOpMin,
        [COMBINE_MAX] = LLVMAtomicRMWBinOpMax,
        [COMBINE_UNSIGNED_MIN] = LLVMAtomicRMWBinOpUMin,
        [COMBINE_UNSIGNED_MAX] = LLVMAtomicRMWBinOpUMax,
    };
    static const LLVMAtomicRMWBinOp on_floats[COUNT_OF(on_integers)] = {
        [COMBINE_ADD] = LLVMAtomicRMWBinOpFAdd,
        [COMBINE_MIN] = LLVMAtomicRMWBinOpFMin,
        [COMBINE_MAX] = LLVMAtomicRMWBinOpFMax,
    };
    *operation = (is_floating(type) ? on_floats : on_integers)[combiner];
    /* The gaps in the tables. */
    return *operation != LLVMAtomicRMWBinOpXchg;
}

LLVMValueRef build_combine(struct unit *unit, enum combiner combiner, LLVMValueRef a,
                           LLVMValueRef b) {
    bool floating = is_floating(LLVMTypeOf(a));
    const char *intrinsic = "llvm.umax";
    switch (combiner) {
    case COMBINE_ADD: return LLVMBuildBinOp(unit->builder, floating ? LLVMFAdd : LLVMAdd, a, b, "");
    case COMBINE_MUL: return LLVMBuildBinOp(unit->builder, floating ? LLVMFMul : LLVMMul, a, b, "");
    case COMBINE_AND: return LLVMBuildAnd(unit->builder, a, b, "");
    case COMBINE_OR: return LLVMBuildOr(unit->builder, a, b, "");
    case COMBINE_XOR: return LLVMBuildXor(unit->builder, a, b, "");
    case COMBINE_MIN: intrinsic = floating ? "llvm.minnum" : "llvm.smin"; break;
    case COMBINE_MAX: intrinsic = floating ? "llvm.maxnum" : "llvm.smax"; break;
    case COMBINE_UNSIGNED_MIN: intrinsic = "llvm.umin"; break;
    case COMBINE_UNSIGNED_MAX: break;
    }
    return build_intrinsic(unit, intrinsic, TYPES(LLVMTypeOf(a)), VALUES(a, b));
}

LLVMValueRef identity_of(enum combiner combiner, LLVMTypeRef type) {
    /* Adding +0 would turn a sum of -0 into +0; minnum and maxnum ignore a NaN. */
    if (is_floating(type))
        return const_real(type, combiner == COMBINE_ADD ? -0.0 : combiner == COMBINE_MUL ? 1 : NAN);
    switch (combiner) {
    case COMBINE_MUL: return const_int(type, 1);
    case COMBINE_AND:
    case COMBINE_UNSIGNED_MIN: return LLVMConstAllOnes(type);
    case COMBINE_MIN: return LLVMConstNot(identity_of(COMBINE_MAX, type));
    case COMBINE_MAX: return const_sign_bit(type);
    default: return LLVMConstNull(type);
    }
}

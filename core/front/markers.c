/* Replace the header's markers, other than those of loops, with typed built-ins or instructions. */
#include "front/builtins.h"
#include "front/front.h"

#include <string.h>

struct marker {
    const char *name;
    /* Returns what replaces the call's result, if it has one. */
    LLVMValueRef (*read)(struct unit *unit, LLVMValueRef call, const struct marker *marker);
    enum builtin builtin;
    enum combiner combiner;
};

static unsigned constant_argument(LLVMValueRef call, unsigned position) {
    int64_t number = 0;
    is_const_int(operand(call, position), &number);
    return (unsigned)number;
}

static LLVMTypeRef type_for_code(struct unit *unit, unsigned code) {
    if (!(code & TYPE_FLOATING)) return int_type(unit, 8 * (code & TYPE_SIZE));
    switch (code & TYPE_SIZE) {
    case 2: return LLVMHalfTypeInContext(unit->context);
    case 4: return LLVMFloatTypeInContext(unit->context);
    case 8: return LLVMDoubleTypeInContext(unit->context);
    default:
        return is_x86(unit->host->triple) ? LLVMX86FP80TypeInContext(unit->context)
                                          : LLVMFP128TypeInContext(unit->context);
    }
}

/* Loads the value that a marker takes by address, as its first two arguments say. */
static LLVMValueRef load_operand(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef local = operand(call, 0);
    LLVMTypeRef type = type_for_code(unit, constant_argument(call, 1));
    if (LLVMIsAAllocaInst(local)) {
        LLVMTypeRef declared = LLVMGetAllocatedType(local);
        if (is_floating(declared) || declared == pointer_type(unit)) type = declared;
    }
    return LLVMBuildLoad2(unit->builder, type, local, "");
}

static LLVMValueRef read_direct(struct unit *unit, LLVMValueRef call, const struct marker *marker) {
    LLVMValueRef argument = LLVMGetNumArgOperands(call) ? operand(call, 0) : NULL;
    return build_builtin(unit, marker->builtin, LLVMTypeOf(call), &argument, argument != NULL);
}

/* A plugin may pass _Bool as a wider integer. */
static LLVMValueRef as_result_of(struct unit *unit, LLVMValueRef call, LLVMValueRef value) {
    return LLVMBuildZExtOrBitCast(unit->builder, value, LLVMTypeOf(call), "");
}

static LLVMValueRef read_vote(struct unit *unit, LLVMValueRef call, const struct marker *marker) {
    LLVMValueRef condition =
        LLVMBuildTruncOrBitCast(unit->builder, operand(call, 0), int_type(unit, 1), "");
    LLVMTypeRef result = int_type(unit, marker->builtin == BUILTIN_ANY ? 1 : 64);
    return as_result_of(unit, call,
                        build_builtin(unit, marker->builtin, result, VALUES(condition)));
}

static enum combiner for_operand(LLVMValueRef call, enum combiner combiner) {
    if (combiner < COMBINE_MIN || constant_argument(call, 1) & (TYPE_SIGNED | TYPE_FLOATING))
        return combiner;
    return combiner == COMBINE_MIN ? COMBINE_UNSIGNED_MIN : COMBINE_UNSIGNED_MAX;
}

static LLVMValueRef read_combination(struct unit *unit, LLVMValueRef call,
                                     const struct marker *marker) {
    LLVMValueRef value = load_operand(unit, call);
    enum combiner combiner = for_operand(call, marker->combiner);
    bool is_bitwise = combiner == COMBINE_AND || combiner == COMBINE_OR || combiner == COMBINE_XOR;
    if (kind_of(value) != LLVMIntegerTypeKind && (is_bitwise || !is_floating(LLVMTypeOf(value)))) {
        report_error(unit, call, "'ls_%s' needs an integer%s operand", marker->name,
                     is_bitwise ? "" : " or floating");
        return NULL;
    }
    LLVMValueRef result = build_builtin(unit, marker->builtin, LLVMTypeOf(value),
                                        VALUES(value, const_i32(unit, combiner)));
    LLVMBuildStore(unit->builder, result, operand(call, 0));
    return NULL;
}

static LLVMValueRef read_exchange(struct unit *unit, LLVMValueRef call,
                                  const struct marker *marker) {
    LLVMValueRef value = load_operand(unit, call);
    LLVMValueRef result =
        build_builtin(unit, marker->builtin, LLVMTypeOf(value), VALUES(value, operand(call, 2)));
    LLVMBuildStore(unit->builder, result, operand(call, 0));
    return NULL;
}

static LLVMValueRef read_same_bits(struct unit *unit, LLVMValueRef call,
                                   const struct marker *marker) {
    (void)marker;
    LLVMValueRef both[2] = {load_operand(unit, call)};
    LLVMTypeRef type = LLVMTypeOf(both[0]);
    both[1] = LLVMBuildLoad2(unit->builder, type, operand(call, 2), "");
    for (int i = 0; i < 2 && is_floating(type); i++)
        both[i] =
            LLVMBuildBitCast(unit->builder, both[i], int_type(unit, 8 * size_of(unit, type)), "");
    return as_result_of(unit, call, LLVMBuildICmp(unit->builder, LLVMIntEQ, both[0], both[1], ""));
}

static LLVMValueRef read_atomic(struct unit *unit, LLVMValueRef call, const struct marker *marker) {
    (void)marker;
    /* The header's LS_ATOMIC_ADD_, LS_ATOMIC_MIN_ and LS_ATOMIC_MAX_. */
    static const enum combiner combiners[] = {COMBINE_ADD, COMBINE_MIN, COMBINE_MAX};
    LLVMValueRef value = load_operand(unit, call);
    LLVMAtomicRMWBinOp operation;
    atomic_for_combiner(
        for_operand(call, combiners[constant_argument(call, 3) % COUNT_OF(combiners)]),
        LLVMTypeOf(value), &operation);
    LLVMValueRef old = LLVMBuildAtomicRMW(unit->builder, operation, operand(call, 2), value,
                                          LLVMAtomicOrderingMonotonic, false);
    LLVMBuildStore(unit->builder, old, operand(call, 0));
    return NULL;
}

static LLVMValueRef read_saturate(struct unit *unit, LLVMValueRef call,
                                  const struct marker *marker) {
    (void)marker;
    LLVMBuilderRef builder = unit->builder;
    unsigned a_code = constant_argument(call, 1), b_code = constant_argument(call, 3);
    bool is_signed = a_code & TYPE_SIGNED, subtracts = constant_argument(call, 4);
    LLVMTypeRef type = int_type(unit, 8 * MIN(a_code & TYPE_SIZE, 8));
    LLVMValueRef a = LLVMBuildTruncOrBitCast(builder, operand(call, 0), type, ""), result;
    if (a_code == b_code) {
        const char *name = arena_printf(unit->arena, "llvm.%c%s.sat", is_signed ? 's' : 'u',
                                        subtracts ? "sub" : "add");
        result = build_intrinsic(
            unit, name, TYPES(type),
            VALUES(a, LLVMBuildTruncOrBitCast(builder, operand(call, 2), type, "")));
    } else {
        LLVMTypeRef wide = int_type(unit, 16 * MIN(MAX(a_code & TYPE_SIZE, b_code & TYPE_SIZE), 8));
        LLVMValueRef b =
            LLVMBuildIntCast2(builder, operand(call, 2), wide, b_code & TYPE_SIGNED, "");
        result = LLVMBuildBinOp(builder, subtracts ? LLVMSub : LLVMAdd,
                                LLVMBuildIntCast2(builder, a, wide, is_signed, ""), b, "");
        LLVMValueRef lowest = identity_of(is_signed ? COMBINE_MAX : COMBINE_UNSIGNED_MAX, type);
        result = build_combine(unit, COMBINE_MAX, result,
                               LLVMBuildIntCast2(builder, lowest, wide, is_signed, ""));
        result =
            build_combine(unit, COMBINE_MIN, result,
                          LLVMBuildIntCast2(builder, LLVMConstNot(lowest), wide, is_signed, ""));
    }
    return LLVMBuildIntCast2(builder, result, LLVMTypeOf(call), is_signed, "");
}

static LLVMValueRef read_streamed(struct unit *unit, LLVMValueRef call,
                                  const struct marker *marker) {
    (void)marker;
    LLVMMetadataRef one = LLVMValueAsMetadata(const_i32(unit, 1));
    for_each_user (user, call)
        if (LLVMIsAStoreInst(user) && operand(user, 1) == call)
            set_list_metadata(unit, user, "nontemporal", &one, 1);
    return operand(call, 0);
}

#define DIRECT(name, builtin) {name, read_direct, builtin, 0}
#define REDUCE(name, combiner) {"reduce_" name, read_combination, BUILTIN_REDUCE, combiner}
#define SCAN(name, combiner) {"scan_" name, read_combination, BUILTIN_SCAN, combiner}

static const struct marker markers[] = {
    DIRECT("lane", BUILTIN_LANE),
    DIRECT("gang_size", BUILTIN_GANG_SIZE),
    {"any", read_vote, BUILTIN_ANY, 0},
    {"ballot", read_vote, BUILTIN_BALLOT, 0},
    REDUCE("add", COMBINE_ADD),
    REDUCE("mul", COMBINE_MUL),
    REDUCE("min", COMBINE_MIN),
    REDUCE("max", COMBINE_MAX),
    REDUCE("and", COMBINE_AND),
    REDUCE("or", COMBINE_OR),
    REDUCE("xor", COMBINE_XOR),
    SCAN("add", COMBINE_ADD),
    SCAN("and", COMBINE_AND),
    SCAN("or", COMBINE_OR),
    {"broadcast", read_exchange, BUILTIN_BROADCAST, 0},
    {"shuffle", read_exchange, BUILTIN_SHUFFLE, 0},
    {"same_bits", read_same_bits, 0, 0},
    DIRECT("global_id", BUILTIN_GLOBAL_ID),
    DIRECT("local_id", BUILTIN_LOCAL_ID),
    DIRECT("group_id", BUILTIN_GROUP_ID),
    DIRECT("local_size", BUILTIN_LOCAL_SIZE),
    DIRECT("group_count", BUILTIN_GROUP_COUNT),
    DIRECT("barrier", BUILTIN_BARRIER),
    DIRECT("dynamic_shared", BUILTIN_DYNAMIC_SHARED),
    DIRECT("plain_rsqrt", BUILTIN_RSQRT),
    DIRECT("plain_rcp", BUILTIN_RCP),
    DIRECT("plain_coherent", BUILTIN_COHERENT),
    {"plain_atomic", read_atomic, 0, 0},
    {"plain_saturate", read_saturate, 0, 0},
    {"plain_streamed", read_streamed, 0, 0},
};

bool is_marker(LLVMValueRef function, const char *name) {
    const char *actual = source_name(function);
    return starts_with(actual, "__lockstep_") && strcmp(actual + strlen("__lockstep_"), name) == 0;
}

static void read_calls(struct unit *unit, LLVMValueRef function, const struct marker *marker) {
    value_list calls = users_of(unit->arena, function);
    for_each (call, calls) {
        if (callee_of(*call) != function) continue;
        build_before(unit, *call);
        LLVMValueRef result = marker->read(unit, *call, marker);
        if (result) LLVMReplaceAllUsesWith(*call, result);
        LLVMInstructionEraseFromParent(*call);
    }
    if (is_unused(function)) LLVMDeleteFunction(function);
}

void read_markers(struct unit *unit) {
    for_each_function (function, unit->module)
        for (const struct marker *marker = markers; marker < markers + COUNT_OF(markers); marker++)
            if (is_marker(function, marker->name)) {
                read_calls(unit, function, marker);
                break;
            }
}

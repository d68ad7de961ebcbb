/* Refuses what a GPU cannot run, with the chain of calls that leads to it. It accepts from a list,
 * because LLVM's back ends abort on what they cannot select. */
#include "gpu/gpu.h"

#include <string.h>

static const char *const INTRINSICS[] = {
    "abs",
    "smin",
    "smax",
    "umin",
    "umax",
    "scmp",
    "ucmp",
    "ctpop",
    "ctlz",
    "cttz",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
    "sadd",
    "uadd",
    "ssub",
    "usub",
    "smul.with.overflow",
    "umul.with.overflow",
    "fabs",
    "copysign",
    "sqrt",
    "fma",
    "fmuladd",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "minimumnum",
    "maximumnum",
    "is.fpclass",
    "vector.reduce",
    "memcpy",
    "memmove",
    "memset",
    "ptrmask",
    "stacksave",
    "stackrestore",
    "trap",
    "lifetime",
    "invariant",
    "assume",
    "expect",
    "objectsize",
    "is.constant",
    "experimental.noalias.scope.decl",
    "sideeffect",
};

struct check {
    struct unit *unit;
    const struct gpu_target *target;
    const struct kernel *kernel;
    /* The functions that the kernel reaches, and for each but the first a call of it. */
    value_list functions;
    struct map call_of;
    struct map seen_constants;
};

static const char *fault_in_type(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(element_type(type));
    if (kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind)
        return "floating types wider than double";
    if (kind == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(element_type(type)) > 255)
        return "segment pointers";
    return NULL;
}

static const char *fault_in_constant(struct check *check, LLVMValueRef value) {
    struct arena *arena = check->unit->arena;
    if (!LLVMIsAConstant(value) || !map_add(&check->seen_constants, value)) return NULL;
    if (LLVMIsAFunction(value))
        return arena_printf(arena, "a pointer to the function '%s'", source_name(value));
    if (LLVMIsAGlobalValue(value)) {
        bool is_variable = LLVMIsAGlobalVariable(value);
        /* Only the lowering puts a variable in one of the GPU's spaces. */
        if (is_variable && LLVMTypeOf(value) != pointer_type(check->unit))
            return fault_in_type(LLVMTypeOf(value));
        if (!is_variable || !LLVMIsGlobalConstant(value) || LLVMIsThreadLocal(value))
            return arena_printf(arena, "'%s', which is a variable of the host", name_of(value));
        if (LLVMIsDeclaration(value))
            return arena_printf(arena, "'%s', whose value is not in this file", name_of(value));
    }
    const char *fault = fault_in_type(LLVMTypeOf(value));
    for (unsigned i = 0; !fault && i < operand_count(value); i++)
        fault = fault_in_constant(check, operand(value, i));
    return fault;
}

static bool is_overload_of(const char *name, const char *stem) {
    return starts_with(name, stem) && (name[strlen(stem)] == '.' || !name[strlen(stem)]);
}

/* As Clang and the GCC adapter name them. */
static bool is_complex_helper(const char *name) {
    return starts_with(name, "__mul") || starts_with(name, "__div") ||
           strcmp(name, "mult_expr") == 0 || strcmp(name, "rdiv_expr") == 0;
}

static const char *fault_in_call(struct check *check, LLVMValueRef call) {
    struct arena *arena = check->unit->arena;
    LLVMValueRef callee = callee_of(call);
    if (!callee)
        return LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ? "inline assembly"
                                                          : "a call through a pointer";
    const char *name = name_of(callee);
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee) &&
        !LLVMIsDeclaration(callee))
        return arena_printf(arena, "'%s' with arguments that differ from its parameters",
                            source_name(callee));
    if (!LLVMIsDeclaration(callee)) {
        if (!map_get(&check->call_of, callee)) {
            map_set(&check->call_of, callee, call);
            push(arena, check->functions, callee);
        }
        return NULL;
    }
    if (builtin_of(call) == BUILTIN_UNIFORM_LOCAL)
        return arena_printf(
            arena, "the __uniform variable '%s' together with foreach_active or foreach_unique",
            variable_named_by(call));
    if (builtin_of(call) || check->target->provides(name)) return NULL;
    if (!starts_with(name, "llvm."))
        return arena_printf(arena, "'%s', which has no body in this file%s", source_name(callee),
                            is_complex_helper(source_name(callee))
                                ? " (-fcx-limited-range does without it)"
                                : " or is reached only through a pointer");
    for (unsigned i = 0; i < COUNT_OF(INTRINSICS); i++)
        if (is_overload_of(name + strlen("llvm."), INTRINSICS[i])) return NULL;
    return arena_printf(arena, "the compiler's built-in '%s'", name);
}

static const char *fault_in_operation(const struct unit *unit, LLVMValueRef inst) {
    switch (opcode_of(inst)) {
    case LLVMLoad:
    case LLVMStore:
        if (LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic) return NULL;
        /* fall through */
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: {
        LLVMValueRef value = LLVMIsALoadInst(inst) ? inst : operand(inst, !LLVMIsAStoreInst(inst));
        uint64_t bytes = size_of(unit, LLVMTypeOf(value));
        return bytes > 8 || LLVMGetAlignment(inst) < bytes
                   ? "atomics that are misaligned or wider than 64 bits"
                   : NULL;
    }
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPToSI:
    case LLVMFPToUI:
        return bits_of(is_floating(LLVMTypeOf(inst)) ? operand(inst, 0) : inst) > 64
                   ? "conversions between floating types and integers wider than 64 bits"
                   : NULL;
    case LLVMVAArg: return "va_arg";
    case LLVMIndirectBr:
    case LLVMCallBr: return "computed goto";
    case LLVMInvoke: return "cleanups for exceptions";
    default: return NULL;
    }
}

static const char *fault_in(struct check *check, LLVMValueRef inst) {
    bool is_call = LLVMIsACallInst(inst);
    const char *fault =
        is_call ? fault_in_call(check, inst) : fault_in_operation(check->unit, inst);
    if (!fault) fault = fault_in_type(LLVMTypeOf(inst));
    unsigned count = is_call ? LLVMGetNumArgOperands(inst) : operand_count(inst);
    for (unsigned i = 0; !fault && i < count; i++)
        fault = fault_in_type(LLVMTypeOf(operand(inst, i)))
                    ?: fault_in_constant(check, operand(inst, i));
    return fault;
}

static void refuse(const struct check *check, LLVMValueRef inst, const char *fault) {
    struct unit *unit = check->unit;
    LLVMValueRef stub = check->kernel->stub;
    report_error(unit, inst, "on a GPU, a kernel cannot use %s", fault);
    for (;;) {
        note_inlined_calls(unit, inst);
        if (function_of(inst) == check->functions.at[0]) break;
        inst = map_get(&check->call_of, function_of(inst));
        report_note(unit, inst, "called from here");
    }
    report_note(unit, stub, "in the kernel '%s'; the option gpu=none builds it for the CPU alone",
                source_name(stub));
}

void check_for_gpu(struct unit *unit, const struct gpu_target *target, const struct kernel *kernel,
                   LLVMValueRef root) {
    struct check check = {unit, target, kernel, .call_of = {.arena = unit->arena},
                          .seen_constants = {.arena = unit->arena}};
    push(unit->arena, check.functions, root);
    for (unsigned i = 0; i < check.functions.count; i++)
        for_each_instruction (inst, check.functions.at[i]) {
            const char *fault = fault_in(&check, inst);
            if (!fault) continue;
            refuse(&check, inst, fault);
            return;
        }
}

void check_sizes_for_gpu(struct unit *unit, const struct gpu_target *target,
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

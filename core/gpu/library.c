/* Replaces calls of the C library's functions that a GPU can run, apart from math. Compilers and
 * glibc's headers turn some calls into others, so those are here too. */
#include "gpu/gpu.h"

#include <string.h>

struct lowering {
    const char *name;
    /* The call must have at least these arguments: 'p' is a pointer, 'i' an integer, 'o' stdout. */
    const char *signature;
    /* Returns what replaces the call's result. */
    LLVMValueRef (*build)(struct unit *unit, const struct gpu_target *target, LLVMValueRef call,
                          const struct lowering *lowering);
    const char *text;
};

static LLVMValueRef lower_print(struct unit *unit, const struct gpu_target *target,
                                LLVMValueRef call, const struct lowering *lowering) {
    unsigned first = lowering->text ? 0 : strlen(lowering->signature);
    unsigned end = lowering->text ? 1 : LLVMGetNumArgOperands(call);
    value_list values = {0};
    for (unsigned i = first; i < end; i++) push(unit->arena, values, operand(call, i));
    LLVMValueRef format = lowering->text
                              ? LLVMBuildGlobalString(unit->builder, lowering->text, "format")
                              : operand(call, first - 1);
    return target->build_print(unit, call, format, values);
}

static LLVMValueRef lower_assertion(struct unit *unit, const struct gpu_target *target,
                                    LLVMValueRef call, const struct lowering *lowering) {
    (void)lowering;
    target->build_failed_assertion(unit, call);
    return NULL;
}

static LLVMValueRef lower_abort(struct unit *unit, const struct gpu_target *target,
                                LLVMValueRef call, const struct lowering *lowering) {
    (void)target, (void)call;
    build_intrinsic(unit, lowering->text, NULL, 0, NULL, 0);
    return NULL;
}

static LLVMValueRef lower_memory(struct unit *unit, const struct gpu_target *target,
                                 LLVMValueRef call, const struct lowering *lowering) {
    (void)target;
    LLVMValueRef to = operand(call, 0), from = operand(call, 1), bytes = operand(call, 2);
    if (strstr(lowering->name, "memset"))
        LLVMBuildMemSet(unit->builder, to,
                        LLVMBuildTrunc(unit->builder, from, int_type(unit, 8), ""), bytes, 1);
    else
        (strstr(lowering->name, "memcpy") ? LLVMBuildMemCpy : LLVMBuildMemMove)(unit->builder, to,
                                                                                1, from, 1, bytes);
    return to;
}

static LLVMValueRef lower_abs(struct unit *unit, const struct gpu_target *target, LLVMValueRef call,
                              const struct lowering *lowering) {
    (void)target;
    LLVMValueRef x = operand(call, 0);
    return build_intrinsic(unit, lowering->text, TYPES(LLVMTypeOf(x)),
                           VALUES(x, const_bool(unit, false)));
}

static const struct lowering lowerings[] = {
    {"printf", "p", lower_print, NULL},
    {"__printf_chk", "ip", lower_print, NULL},
    {"puts", "p", lower_print, "%s\n"},
    {"putchar", "i", lower_print, "%c"},
    {"putc", "io", lower_print, "%c"},
    {"__assert_fail", "ppip", lower_assertion, NULL},
    {"abort", "", lower_abort, "llvm.trap"},
    {"memcpy", "ppi", lower_memory, NULL},
    {"__memcpy_chk", "ppi", lower_memory, NULL},
    {"memmove", "ppi", lower_memory, NULL},
    {"__memmove_chk", "ppi", lower_memory, NULL},
    {"memset", "pii", lower_memory, NULL},
    {"__memset_chk", "pii", lower_memory, NULL},
    {"abs", "i", lower_abs, "llvm.abs"},
    {"labs", "i", lower_abs, "llvm.abs"},
    {"llabs", "i", lower_abs, "llvm.abs"},
    {"imaxabs", "i", lower_abs, "llvm.abs"},
};

static bool is_stdout(LLVMValueRef stream) {
    return LLVMIsALoadInst(stream) && strcmp(name_of(operand(stream, 0)), "stdout") == 0;
}

static bool fits(LLVMValueRef call, const char *signature) {
    if (LLVMGetNumArgOperands(call) < strlen(signature)) return false;
    for (unsigned i = 0; signature[i]; i++) {
        LLVMValueRef argument = operand(call, i);
        if (kind_of(argument) != (signature[i] == 'i' ? LLVMIntegerTypeKind : LLVMPointerTypeKind))
            return false;
        if (signature[i] == 'o' && !is_stdout(argument)) return false;
    }
    return true;
}

static void lower_call(struct unit *unit, const struct gpu_target *target, LLVMValueRef call) {
    for (const struct lowering *lowering = lowerings; lowering < lowerings + COUNT_OF(lowerings);
         lowering++) {
        if (strcmp(source_name(callee_of(call)), lowering->name) != 0 ||
            !fits(call, lowering->signature))
            continue;
        build_before(unit, call);
        LLVMValueRef result = lowering->build(unit, target, call, lowering);
        if (is_unused(call))
            LLVMInstructionEraseFromParent(call);
        else if (result && LLVMTypeOf(result) == LLVMTypeOf(call))
            replace_instruction(call, result);
        return;
    }
}

/* Hints, and the host's sanitisers and profilers. */
static bool is_for_host_only(LLVMValueRef call) {
    return calls_intrinsic(call, "llvm.prefetch") || calls_intrinsic(call, "llvm.instrprof") ||
           starts_with(name_of(callee_of(call)), "__ubsan_handle_");
}

void lower_library_calls(struct unit *unit, const struct gpu_target *target) {
    for_each_function (function, unit->module)
        for_each_instruction (inst, function) {
            LLVMValueRef callee = callee_of(inst);
            if (!callee || !LLVMIsDeclaration(callee)) continue;
            if (is_for_host_only(inst))
                LLVMInstructionEraseFromParent(inst);
            else
                lower_call(unit, target, inst);
        }
    /* Drops the loads of stdout. */
    run_module_passes(unit, "function(dce)");
}

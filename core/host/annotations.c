#include "host/steps.h"

#include <string.h>

static const char *text_of(LLVMValueRef global) {
    size_t length;
    LLVMValueRef text = LLVMGetInitializer(global);
    return LLVMIsNull(text) ? "" : LLVMGetAsString(text, &length);
}

bool is_announcement(LLVMValueRef inst) {
    return calls_intrinsic(inst, "llvm.var.annotation") &&
           starts_with(text_of(operand(inst, 1)), LOCKSTEP_LOCAL_ANNOTATION);
}

void remove_roles(LLVMValueRef function) {
    static const char *const roles[] = {"lockstep-spmd", "lockstep-gang", "lockstep-kernel",
                                        "lockstep-lanes"};
    for (unsigned i = 0; i < COUNT_OF(roles); i++) remove_string_attribute(function, roles[i]);
}

void read_function_annotations(struct unit *unit) {
    static const char name[] = "llvm.global.annotations";
    LLVMValueRef table = LLVMGetNamedGlobal(unit->module, name);
    if (!table) return;
    LLVMValueRef rows = LLVMGetInitializer(table);
    value_list others = {0};
    for (unsigned i = 0; i < operand_count(rows); i++) {
        LLVMValueRef row = operand(rows, i), function = LLVMIsAFunction(operand(row, 0));
        char *value = arena_printf(unit->arena, "%s", text_of(operand(row, 1)));
        if (function && starts_with(value, LOCKSTEP_FUNCTION_ANNOTATION) && strchr(value, '=')) {
            const char *key = strsep(&value, "=");
            set_string_attribute(function, key, value);
        } else {
            push(unit->arena, others, row);
        }
    }
    if (others.count == operand_count(rows)) return;

    /* The table takes each function's address, which would make ordinary code seem to reach it. */
    LLVMDeleteGlobal(table);
    if (!others.count) return;
    rows = LLVMConstArray2(LLVMTypeOf(others.at[0]), others.at, others.count);
    table = LLVMAddGlobal(unit->module, LLVMTypeOf(rows), name);
    LLVMSetInitializer(table, rows);
    LLVMSetLinkage(table, LLVMAppendingLinkage);
    LLVMSetSection(table, "llvm.metadata");
}

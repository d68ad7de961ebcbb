/* Makes the SPMD module of docs/ir-contract.md from a copy of the host's module. */
#include "host/steps.h"
#include "pipeline/driver.h"

static const char *plain_name(LLVMValueRef function) {
    /* LLVM marks an assembler name with this character. */
    const char *name = name_of(function);
    return name + (*name == '\1');
}

const char *entry_name(struct unit *unit, LLVMValueRef function) {
    return arena_printf(unit->arena, "%s.lockstep", plain_name(function));
}

/* Clang leads jumps out of scopes through such a local. The core knows it by its usual name, which
 * Clang has discarded. */
static bool is_cleanup_slot(LLVMValueRef local) {
    for_each_user (user, local) {
        if (LLVMIsAStoreInst(user) && LLVMIsAConstantInt(operand(user, 0))) continue;
        if (!LLVMIsALoadInst(user) || !LLVMIsASwitchInst(LLVMGetNextInstruction(user)))
            return false;
    }
    return true;
}

static void clean_instruction(struct unit *unit, LLVMValueRef inst) {
    if (is_announcement(inst)) {
        LLVMSetSection(operand(inst, 1), "");
        LLVMSetOperand(inst, 2, LLVMConstNull(pointer_type(unit)));
        LLVMSetOperand(inst, 3, const_i32(unit, 0));
    } else if (calls_intrinsic(inst, "llvm.ptr.annotation")) {
        drop_marker(inst);
    } else if (calls_intrinsic(inst, "llvm.var.annotation") ||
               calls_intrinsic(inst, "llvm.instrprof") || calls_intrinsic(inst, "llvm.fake.use")) {
        LLVMInstructionEraseFromParent(inst);
    } else if (LLVMIsAAllocaInst(inst) && !*name_of(inst) && is_cleanup_slot(inst)) {
        set_name(inst, "cleanup.dest");
    }
}

static LLVMValueRef make_copy(struct unit *unit, LLVMValueRef original, const char *name,
                              function_copier *copy) {
    LLVMValueRef function = copy(original);
    set_name(function, name);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetSection(function, "");
    set_string_attribute(function, "lockstep-name", plain_name(original));

    /* At -O0 Clang marks every function so. */
    if (has_attribute(function, "optnone")) remove_attribute(function, "noinline");
    static const char *const levels[] = {"optnone", "optdebug", "optsize", "minsize"};
    for (unsigned i = 0; i < COUNT_OF(levels); i++) remove_attribute(function, levels[i]);
    /* Vector code may read more of a page than its lanes ask for. */
    static const char *const checks[] = {"sanitize_address", "sanitize_hwaddress",
                                         "sanitize_thread"};
    for (unsigned i = 0; i < COUNT_OF(checks); i++) remove_attribute(function, checks[i]);
    static const char *const hosts[] = {"target-cpu",
                                        "target-features",
                                        "tune-cpu",
                                        "min-legal-vector-width",
                                        "instrument-function-entry",
                                        "instrument-function-exit"};
    for (unsigned i = 0; i < COUNT_OF(hosts); i++) remove_string_attribute(function, hosts[i]);
    for_each_instruction (inst, function) clean_instruction(unit, inst);
    return function;
}

static LLVMValueRef make_entry(struct unit *unit, LLVMValueRef original, function_copier *copy) {
    LLVMValueRef entry = make_copy(unit, original, entry_name(unit, original), copy);
    make_hidden(entry);
    remove_attribute(entry, "alwaysinline");
    set_string_attribute(entry, "lockstep-entry", "");
    if (string_attribute(entry, "lockstep-lanes") && !has_local_linkage(original) &&
        LLVMGetLinkage(original) != LLVMAvailableExternallyLinkage)
        set_string_attribute(entry, "lockstep-symbol", plain_name(original));
    return entry;
}

/* To this module, an alias or an ifunc is one more symbol that the host defines. */
static void declare_instead(struct unit *unit, LLVMValueRef symbol) {
    const char *name = arena_printf(unit->arena, "%s", name_of(symbol));
    set_name(symbol, "");
    LLVMTypeRef type = LLVMGlobalGetValueType(symbol);
    LLVMValueRef declaration = LLVMGetTypeKind(type) == LLVMFunctionTypeKind
                                   ? LLVMAddFunction(unit->module, name, type)
                                   : LLVMAddGlobal(unit->module, type, name);
    LLVMReplaceAllUsesWith(symbol, declaration);
    LLVMSetLinkage(symbol, LLVMPrivateLinkage);
}

static void leave_data_to_host(struct unit *unit) {
    LLVMSetModuleInlineAsm2(unit->module, "", 0);
    WALK_ (LLVMValueRef, alias, LLVMGetFirstGlobalAlias(unit->module), LLVMGetNextGlobalAlias)
        declare_instead(unit, alias);
    WALK_ (LLVMValueRef, ifunc, LLVMGetFirstGlobalIFunc(unit->module), LLVMGetNextGlobalIFunc)
        declare_instead(unit, ifunc);
    for_each_variable (variable, unit->module) {
        bool is_literal = LLVMIsGlobalConstant(variable) && has_local_linkage(variable) &&
                          LLVMGetUnnamedAddress(variable) == LLVMGlobalUnnamedAddr;
        if (LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(variable);
        else if (may_be_replaced(variable))
            drop_definition(variable);
        else if (!is_literal)
            define_elsewhere(variable);
    }
}

void cut_spmd_module(struct unit *unit, const struct host_plan *plan, function_copier *copy) {
    /* The two modules know each other's symbols by name. */
    for_each_variable (variable, unit->module)
        if (!*name_of(variable)) set_name(variable, "lockstep.unnamed");
    set_module(unit, LLVMCloneModule(unit->module));

    struct map copies = {.arena = unit->arena}, kept = {.arena = unit->arena};
    for_each (entry, plan->entries)
        map_add(&kept, make_entry(unit, find_symbol(unit->module, name_of(*entry)), copy));
    for_each (callee, plan->callees) {
        LLVMValueRef original = find_symbol(unit->module, name_of(*callee));
        const char *name = arena_printf(unit->arena, "%s.copy", plain_name(original));
        map_set(&copies, original, make_copy(unit, original, name, copy));
        map_add(&kept, map_get(&copies, original));
    }
    for_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function) && !map_get(&kept, function)) {
            drop_definition(function);
            remove_roles(function);
            remove_attribute(function, "alwaysinline");
        }
        for_each_instruction (inst, function) {
            LLVMValueRef callee = exact_callee(inst) ? map_get(&copies, exact_callee(inst)) : NULL;
            if (callee) LLVMSetOperand(inst, operand_count(inst) - 1, callee);
        }
    }
    leave_data_to_host(unit);
    run_module_passes(unit, "globaldce");
}

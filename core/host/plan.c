/* Decides which functions get an entry, and which a copy, by following calls from what the rest of
 * the program can reach. A call is followed either as ordinary code or as SPMD code. */
#include "annotation_rules.h"
#include "host/steps.h"

struct function {
    LLVMValueRef value;
    bool calls_marker;
    /* The first instruction that the core cannot take, and a name for it. */
    LLVMValueRef obstacle;
    const char *obstacle_name;
    /* It calls a wrapper of a target intrinsic, which is as much in the way as the intrinsic. */
    bool inlines_obstacle;
    bool reached_by_host, reached_by_spmd;
};

struct visit {
    struct function *function;
    bool as_spmd;
};

struct planner {
    struct unit *unit;
    struct map functions;
    ARRAY_OF(struct visit) pending;
    struct host_plan plan;
};

bool may_be_replaced(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    /* -fsemantic-interposition sets this flag. */
    static const char flag[] = "SemanticInterposition";
    if (linkage == LLVMExternalLinkage && LLVMGetVisibility(global) == LLVMDefaultVisibility)
        return LLVMGetModuleFlag(LLVMGetGlobalParent(global), flag, sizeof flag - 1);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage ||
           linkage == LLVMCommonLinkage;
}

static const char *obstacle_in(LLVMValueRef inst) {
    switch (opcode_of(inst)) {
    case LLVMCallBr: return "inline assembly";
    case LLVMIndirectBr: return "a computed goto";
    case LLVMInvoke: return "a cleanup under -fexceptions";
    case LLVMCall: break;
    default: return NULL;
    }
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(inst))) return "inline assembly";
    LLVMValueRef callee = callee_of(inst);
    if (!callee) return NULL;
    if (has_attribute(callee, "returns_twice") || starts_with(name_of(callee), "llvm.eh.sjlj."))
        return "setjmp";
    if (calls_intrinsic(inst, "llvm.va_start")) return "va_start";
    if (starts_with(name_of(callee), "llvm.x86.") || starts_with(name_of(callee), "llvm.aarch64."))
        return "a target intrinsic";
    return NULL;
}

static struct function *facts_of(struct planner *planner, LLVMValueRef value) {
    struct function *function = map_get(&planner->functions, value);
    if (function) return function;
    function = new_array(planner->unit->arena, struct function, 1);
    function->value = value;
    map_set(&planner->functions, value, function);
    for_each_instruction (inst, value) {
        if (!function->obstacle) {
            function->obstacle_name = obstacle_in(inst);
            if (function->obstacle_name) function->obstacle = inst;
        }
        LLVMValueRef callee = callee_of(inst);
        if (!callee) continue;
        function->calls_marker |= is_marker_name(name_of(callee));
        if (has_attribute(callee, "alwaysinline")) {
            const struct function *inlined = facts_of(planner, callee);
            function->inlines_obstacle |= inlined->obstacle || inlined->inlines_obstacle;
        }
    }
    return function;
}

static bool needs_entry(const struct function *function) {
    return function->calls_marker || string_attribute(function->value, "lockstep-spmd") ||
           string_attribute(function->value, "lockstep-kernel") ||
           string_attribute(function->value, "lockstep-lanes");
}

static bool is_opaque(const struct function *function) {
    return function->obstacle || may_be_replaced(function->value) ||
           (function->inlines_obstacle && !needs_entry(function));
}

static void reach(struct planner *planner, LLVMValueRef value, bool from_spmd) {
    if (LLVMIsDeclaration(value)) return;
    struct arena *arena = planner->unit->arena;
    struct function *function = facts_of(planner, value);
    bool is_copied = from_spmd && !is_opaque(function);
    bool *reached = is_copied ? &function->reached_by_spmd : &function->reached_by_host;
    if (*reached) return;
    *reached = true;
    bool gets_entry = !is_copied && needs_entry(function);
    if (is_copied) push(arena, planner->plan.callees, value);
    if (gets_entry) push(arena, planner->plan.entries, value);
    push(arena, planner->pending, (struct visit){function, is_copied || gets_entry});
}

/* A constant that nothing uses lingers in the use lists. */
static bool is_live(LLVMValueRef value) {
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value)) return true;
    for_each_user (user, value)
        if (is_live(user)) return true;
    return false;
}

static bool is_address_taken(LLVMValueRef function) {
    for_each_user (user, function) {
        if (exact_callee(user) != function) {
            if (is_live(user)) return true;
            continue;
        }
        for (unsigned i = 0; i < LLVMGetNumArgOperands(user); i++)
            if (operand(user, i) == function) return true;
    }
    return false;
}

static bool is_root(LLVMValueRef function) {
    bool is_private =
        has_local_linkage(function) || LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage;
    return !is_private || is_address_taken(function);
}

struct host_plan plan_host_module(struct unit *unit) {
    struct planner planner = {.unit = unit, .functions = {.arena = unit->arena}};
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && is_root(function)) reach(&planner, function, false);
    for (unsigned i = 0; i < planner.pending.count; i++) {
        struct visit visit = planner.pending.at[i];
        for_each_instruction (inst, visit.function->value)
            if (exact_callee(inst)) reach(&planner, exact_callee(inst), visit.as_spmd);
    }
    for_each_function (value, unit->module) {
        const struct function *function = facts_of(&planner, value);
        if (function->calls_marker && !function->reached_by_host)
            push(unit->arena, planner.plan.unreachable, value);
        if (function->reached_by_host && function->obstacle && needs_entry(function))
            report_error(unit, function->obstacle,
                         "%s cannot be used in SPMD function '%s'; move it to a function of its "
                         "own, which then runs once for each lane",
                         function->obstacle_name, name_of(value));
    }
    return planner.plan;
}

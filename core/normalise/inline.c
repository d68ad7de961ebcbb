/* Inline callees, so that each is specialised for its call's shapes and mask. What stays a call
 * (recursion, and large functions with several callers) gets a vector variant later. */
#include "analysis/effects.h"
#include "normalise/normalise.h"
#include "support/edit.h"

/* In instructions before any optimisation, of which a line of C takes about ten. */
enum {
    LARGEST_COPIED_CALLEE = 4000,
    SMALL_CALLEE = 120,
    ROOM_IN_CALLER = 60000,
    LARGEST_FUNCTION = 1000000
};

/* Each level copies all those below it again. */
enum { DEEPEST_INLINING = 32 };

struct callee {
    uint64_t size;
    unsigned depth;
    bool is_open, is_recursive;
};

struct inliner {
    struct unit *unit;
    struct map callees;
};

static bool has_one_caller(LLVMValueRef function) {
    return !LLVMGetNextUse(LLVMGetFirstUse(function));
}

static bool is_worth_inlining(LLVMValueRef call, const struct callee *callee,
                              uint64_t caller_size) {
    LLVMValueRef function = callee_of(call);
    if (callee->is_recursive || !exact_callee(call)) return false;
    if (is_scalar_only(function) || callee->depth == DEEPEST_INLINING) return false;
    if (has_one_caller(function) || callee->size <= SMALL_CALLEE) return true;
    return callee->size <= LARGEST_COPIED_CALLEE && caller_size <= ROOM_IN_CALLER;
}

/* Marks the calls to inline in `function` and its callees. */
static const struct callee *plan(struct inliner *inliner, LLVMValueRef function) {
    struct callee *self = map_get(&inliner->callees, function);
    if (self) {
        /* Keeping one function of each cycle is enough. */
        self->is_recursive |= self->is_open;
        return self;
    }
    self = new_array(inliner->unit->arena, struct callee, 1);
    self->is_open = true;
    map_set(&inliner->callees, function, self);
    remove_attribute(function, "alwaysinline");
    struct arena scratch = {0};
    const struct cfg *cfg =
        string_attribute(function, "lockstep-spmd") ? analyse_cfg(&scratch, function) : NULL;
    const bool *is_in_foreach = cfg ? blocks_under(&scratch, cfg, BUILTIN_FOREACH) : NULL;
    for_each_instruction (inst, function) {
        self->size++;
        if (!callee_of(inst) || LLVMIsDeclaration(callee_of(inst))) continue;
        const struct callee *callee = plan(inliner, callee_of(inst));
        /* In a lane function each lane makes each side effect, which outside a foreach it would
         * not. */
        bool changes_rules =
            cfg && !is_in_foreach[node_of(cfg, inst)->order] && is_lane_function(callee_of(inst));
        if (changes_rules || !is_worth_inlining(inst, callee, self->size)) continue;
        mark_for_inlining(inliner->unit, inst);
        self->size += callee->size;
        self->depth = MAX(self->depth, callee->depth + 1);
    }
    arena_free(&scratch);
    self->is_open = false;
    if (self->size > LARGEST_FUNCTION && !inliner->unit->error_count)
        report_error(
            inliner->unit, function,
            "'%s' and its callees are too large for SPMD code: over %d operations; split it",
            source_name(function), LARGEST_FUNCTION);
    return self;
}

static bool holds_foreach(LLVMValueRef function) {
    for_each_instruction (inst, function)
        if (builtin_of(inst) == BUILTIN_FOREACH) return true;
    return false;
}

/* A struct parameter is a local like any other: each lane may need a copy. */
static void copy_struct_parameters(struct unit *unit, LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        uint64_t bytes;
        if (!is_passed_by_value(unit, function, i, &bytes) || !bytes) continue;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        unsigned alignment = parameter_alignment(function, i, 1);
        build_before(unit, skip_fixed_allocas(first_instruction(function)));
        LLVMValueRef copy =
            build_local(unit, LLVMArrayType2(int_type(unit, 8), bytes), name_of(parameter));
        set_name(copy, arena_printf(unit->arena, "%s.", name_of(parameter)));
        LLVMSetAlignment(copy, alignment);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(unit->builder, copy, alignment, parameter, alignment,
                        const_i64(unit, (int64_t)bytes));
    }
}

void inline_callees(struct unit *unit) {
    struct inliner inliner = {unit, {.arena = unit->arena}};
    for_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function)) continue;
        if (holds_foreach(function)) set_string_attribute(function, "lockstep-spmd", "");
        copy_struct_parameters(unit, function);
    }
    for_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function)) plan(&inliner, function);
    if (!unit->error_count) run_module_passes(unit, "always-inline,globaldce");
}

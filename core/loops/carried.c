/* Tell which kind each carried local is, or refuse it. docs/language.md lists the kinds. */
#include "analysis/address.h"
#include "loops/chain.h"
#include "support/edit.h"

#include <math.h>

enum { DEEPEST_VOTE = 8 };

static bool is_truth_value(LLVMValueRef value) {
    int64_t constant;
    while (LLVMIsAZExtInst(value)) value = operand(value, 0);
    if (opcode_of(value) == LLVMAnd) value = operand(value, !LLVMIsConstant(operand(value, 0)));
    return bits_of(value) == 1 ||
           (is_const_int(value, &constant) && (constant == 0 || constant == 1));
}

static bool is_truth_test(LLVMValueRef inst) {
    if (LLVMIsATruncInst(inst)) return bits_of(inst) == 1;
    return LLVMIsAICmpInst(inst) && LLVMIsNull(operand(inst, 1)) &&
           (LLVMGetICmpPredicate(inst) == LLVMIntEQ || LLVMGetICmpPredicate(inst) == LLVMIntNE);
}

/* Whether the local is only tested for truth, and only assigned truth values. */
static bool is_used_as_truth(struct arena *arena, const struct chain *chain) {
    if (!chain->load || !chain->store || kind_of(chain->load) != LLVMIntegerTypeKind) return false;
    if (bits_of(chain->load) == 1) return true;
    struct map is_copy = {.arena = arena};
    value_list copies = {0};
    push(arena, copies, chain->load);
    map_add(&is_copy, chain->load);
    for (unsigned next = 0; next < copies.count; next++)
        for_each_user (user, copies.at[next]) {
            if (user == chain->store || is_truth_test(user)) continue;
            /* GCC turns "a || b" into "(a | b) != 0". */
            if (!is_choice(user) && opcode_of(user) != LLVMOr) return false;
            if (map_add(&is_copy, user)) push(arena, copies, user);
        }
    value_list sources = {0};
    push(arena, sources, operand(chain->store, 0));
    struct map seen = {.arena = arena};
    while (sources.count) {
        LLVMValueRef source = sources.at[--sources.count];
        if (source == chain->load || LLVMIsUndef(source) || !map_add(&seen, source) ||
            is_truth_value(source))
            continue;
        if (!is_choice(source)) return false;
        for (unsigned i = first_alternative(source); i < operand_count(source); i++)
            push(arena, sources, operand(source, i));
    }
    return true;
}

/* Whether an iteration that starts with `truth` certainly ends with it. LLVM works that out. */
static bool stays(struct unit *unit, const struct foreach *loop, const struct carried *carried,
                  bool truth) {
    LLVMValueRef copy = clone_function(unit, loop->body, NULL),
                 cell = LLVMGetParam(copy, carried->parameter);
    LLVMValueRef constant = const_int(carried->type, truth);
    replace_instruction(find_chain(unit->arena, cell).load, constant);
    run_function_passes(unit, copy, "sccp,instsimplify,sccp");
    LLVMValueRef store = find_chain(unit->arena, cell).store;
    bool is_kept = store && operand(store, 0) == constant;
    LLVMDeleteFunction(copy);
    return is_kept;
}

static bool only_toggles(const struct chain *chain) {
    if (chain->reads.count || chain->assigned.count) return false;
    for_each (operation, chain->operations) {
        if (is_truth_test(*operation)) continue;
        int position = linked_operand(chain, *operation);
        if (opcode_of(*operation) != LLVMXor || position < 0 ||
            !is_truth_value(operand(*operation, !position)))
            return false;
    }
    return true;
}

static bool reaches_local(LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (LLVMIsAAllocaInst(underlying_pointer(operand(inst, i)))) return true;
    return false;
}

/* As in "if (!found) out[i] = x". After "ok = ok && parse(&field)", whatever uses the other local
 * depends on the result too, but that is a valid loop. */
static bool stores_by_result(value_list effects) {
    bool stores = false;
    for_each (effect, effects) {
        if (LLVMIsAStoreInst(*effect))
            stores |= !LLVMIsAAllocaInst(underlying_pointer(address_of(*effect)));
        else if (reaches_local(*effect))
            return false;
    }
    return stores;
}

static bool classify_logical(struct unit *unit, struct foreach *loop, struct carried *carried,
                             const struct chain *chain) {
    if (!is_used_as_truth(unit->arena, chain)) return false;
    value_list effects = traced_effects(trace_carried(unit, loop, carried), chain);
    if (effects.count && (loop_observes_lanes(loop) || stores_by_result(effects))) return false;
    if (stays(unit, loop, carried, false))
        carried->kind = CARRIED_ALL;
    else if (stays(unit, loop, carried, true))
        carried->kind = CARRIED_ANY;
    else if (only_toggles(chain))
        carried->kind = CARRIED_PARITY;
    else
        return false;
    /* Only a _Bool is tested by its lowest bit. */
    bool is_bool = bits_of(chain->load) == 1;
    for_each (link, chain->links) is_bool |= LLVMIsATruncInst(*link) != NULL;
    carried->flag_value = const_int(carried->type, is_bool ? 1 : 2);
    if (effects.count)
        run_serially(loop, effects.at[0],
                     "C skips this once the result is known, and it may have side effects; do it "
                     "before the '&&' or '||'");
    return true;
}

static bool classify_assigned(struct carried *carried, const struct chain *chain) {
    if (chain->operations.count || chain->has_casts || chain->reads.count) return false;
    LLVMValueRef constant =
        chain->assigned.count ? LLVMIsAConstantInt(chain->assigned.at[0]) : NULL;
    for_each (value, chain->assigned)
        if (*value != constant) constant = NULL;
    carried->kind = constant ? CARRIED_FLAG : CARRIED_LAST;
    carried->flag_value = constant;
    return true;
}

static bool classify_accumulated(const struct unit *unit, struct carried *carried,
                                 const struct chain *chain) {
    if (!find_combiner(unit, chain, &carried->combiner)) return false;
    bool is_sum = carried->combiner == COMBINE_ADD && !is_floating(carried->type);
    bool is_pointer = LLVMGetTypeKind(carried->type) == LLVMPointerTypeKind;
    carried->kind = chain->reads.count || is_pointer ? CARRIED_RUNNING_SUM : CARRIED_REDUCTION;
    /* A lane's part may overflow where the whole does not. */
    if (carried->kind == CARRIED_REDUCTION)
        for_each (operation, chain->operations) drop_wrap_flags(*operation);
    return is_sum || !chain->reads.count;
}

/* The vote or lane reduction that a value is computed from, with nothing that varies. */
static LLVMValueRef vote_behind(const struct foreach *loop, LLVMValueRef value, unsigned depth) {
    enum builtin builtin = builtin_of(value);
    if (builtin == BUILTIN_ANY || builtin == BUILTIN_BALLOT || builtin == BUILTIN_REDUCE)
        return value;
    if (!depth || !LLVMIsAInstruction(value) ||
        !(can_speculate(value) || is_trapping_division(value)))
        return NULL;
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < operand_count(value); i++) {
        LLVMValueRef source = operand(value, i);
        if (LLVMIsConstant(source) ||
            (LLVMIsAArgument(source) && source != body_parameter(loop, BODY_X)))
            continue;
        found = vote_behind(loop, source, depth - 1);
        if (!found) return NULL;
    }
    return found;
}

static void refuse_accumulated_votes(struct unit *unit, const struct foreach *loop,
                                     const struct carried *carried, const struct chain *chain) {
    for_each (link, chain->links)
        for (unsigned i = first_alternative(*link); i < operand_count(*link); i++) {
            LLVMValueRef vote = vote_behind(loop, operand(*link, i), DEEPEST_VOTE);
            if (!vote) continue;
            report_error(unit, vote,
                         "each lane would accumulate the whole gang's result into '%s'; declare it "
                         "__uniform to do that once, or __varying to give each lane a copy",
                         carried->name ? carried->name : "a local");
            return;
        }
}

/* fmaxf takes three instructions, since it must pass over a NaN on either side. One comparison does
 * if the local starts as a number, because it then stays one. The loop test sees to that. */
static void simplify_float_extreme(struct unit *unit, struct foreach *loop, struct carried *carried,
                                   const struct chain *chain) {
    if (carried->kind != CARRIED_REDUCTION || carried->combiner < COMBINE_MIN ||
        !is_floating(carried->type) || chain->has_casts)
        return;
    LLVMBool is_inexact;
    for_each_user (user, operand(loop->call, carried->parameter)) {
        if (!LLVMIsAStoreInst(user)) continue;
        bool is_known = LLVMIsAConstantFP(operand(user, 0));
        if (is_known ? isnan(LLVMConstRealGetDouble(operand(user, 0), &is_inexact))
                     : loop_observes_lanes(loop))
            return;
        if (!is_known) push(unit->arena, loop->numbers, carried);
    }
    int *positions = new_array(unit->arena, int, chain->operations.count);
    for (unsigned i = 0; i < chain->operations.count; i++)
        positions[i] = linked_operand(chain, chain->operations.at[i]);
    for (unsigned i = 0; i < chain->operations.count; i++) {
        LLVMValueRef call = chain->operations.at[i], current = operand(call, positions[i]),
                     candidate = operand(call, !positions[i]);
        build_before(unit, call);
        LLVMValueRef wins = LLVMBuildFCmp(
            unit->builder, carried->combiner == COMBINE_MAX ? LLVMRealOGT : LLVMRealOLT, candidate,
            current, "");
        replace_instruction(call, LLVMBuildSelect(unit->builder, wins, candidate, current, ""));
    }
    carried->kind = CARRIED_EXTREME;
}

static bool classify(struct unit *unit, struct foreach *loop, struct carried *carried,
                     const struct chain *chain) {
    if (classify_assigned(carried, chain)) return true;
    if (!classify_accumulated(unit, carried, chain) &&
        !classify_logical(unit, loop, carried, chain) &&
        !classify_extreme(unit, loop, carried, chain)) {
        const char *doubt = loop_observes_lanes(loop) ? NULL : looks_valid(unit->arena, chain);
        if (doubt) run_serially(loop, blamed_in(loop, chain), doubt);
        return doubt;
    }
    refuse_accumulated_votes(unit, loop, carried, chain);
    simplify_float_extreme(unit, loop, carried, chain);
    return true;
}

void classify_carried(struct unit *unit, struct foreach *loop) {
    for_each (carried, loop->carried) {
        if (carried->kind == CARRIED_PER_STEP || carried->kind == CARRIED_COMPANION) continue;
        struct chain chain = with_products_restored(
            unit, find_chain(unit->arena, body_parameter(loop, carried->parameter)));
        if (!classify(unit, loop, carried, &chain)) {
            refuse_carried(unit, loop, carried, &chain);
            return;
        }
        if (carried->kind == CARRIED_RUNNING_SUM && is_parallel(loop))
            report_error(unit, loop->call,
                         "'%s' is a running sum, which needs its iterations in order; use "
                         "'foreach' here, or ls_atomic_add if the order does not matter",
                         carried->name ? carried->name : "a local");
    }
}

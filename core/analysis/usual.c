#include "analysis/usual.h"

enum { DEEPEST_CONDITION = 8, DEEPEST_SUM = 3 };

static bool is_constant_truth(LLVMValueRef value, bool truth) {
    return LLVMIsAConstantInt(value) && LLVMIsNull(value) != truth;
}

static void add_outcomes(struct arena *arena, outcome_list *outcomes, LLVMValueRef condition,
                         bool truth, unsigned depth) {
    LLVMOpcode opcode = opcode_of(condition);
    if (!depth || !opcode || kind_of(condition) != LLVMIntegerTypeKind) return;
    if (opcode == LLVMICmp) {
        push(arena, *outcomes, {condition, truth});
    } else if (opcode == LLVMXor && LLVMIsConstant(operand(condition, 1))) {
        add_outcomes(arena, outcomes, operand(condition, 0),
                     truth == LLVMIsNull(operand(condition, 1)), depth - 1);
    } else if (opcode == (truth ? LLVMAnd : LLVMOr) ||
               (opcode == LLVMSelect && is_constant_truth(operand(condition, 1 + truth), !truth))) {
        add_outcomes(arena, outcomes, operand(condition, 0), truth, depth - 1);
        add_outcomes(arena, outcomes, operand(condition, opcode == LLVMSelect ? 2 - truth : 1),
                     truth, depth - 1);
    }
}

static bool uses(LLVMValueRef user, LLVMValueRef value) {
    return LLVMIsAInstruction(user) && has_operand(user, value);
}

/* The usual arm keeps the compared value, is the one that varies, or adds to the other. */
outcome_list usual_for_select(struct arena *arena, LLVMValueRef select, const bool arm_varies[2]) {
    unsigned merit[2];
    for (unsigned arm = 0; arm < 2; arm++) {
        LLVMValueRef value = operand(select, 1 + arm), other = operand(select, 2 - arm);
        merit[arm] = !arm_varies[arm]                  ? 0
                     : uses(operand(select, 0), value) ? 3
                                                       : 1 + uses(value, other);
    }
    outcome_list outcomes = {0};
    if (merit[0] != merit[1] && (kind_of(select) != LLVMIntegerTypeKind || bits_of(select) != 1))
        add_outcomes(arena, &outcomes, operand(select, 0), merit[0] > merit[1], DEEPEST_CONDITION);
    return outcomes;
}

static unsigned work_under(const struct cfg *cfg, const struct node *arm) {
    enum { PLENTY = 64 };
    unsigned work = 0;
    for (unsigned order = arm->order;
         arm->predecessors.count == 1 && order < arm->subtree_end && work < PLENTY; order++)
        for_each_in_block (inst, cfg->nodes.at[order]->block) work += !LLVMIsATerminatorInst(inst);
    return work;
}

static bool ends_program(const struct node *arm) {
    for_each_in_block (inst, arm->block)
        if (callee_of(inst) && has_attribute(callee_of(inst), "noreturn")) return true;
    return false;
}

/* The usual arm does much more than the other, or is the one that does not fail. */
outcome_list usual_for_branch(struct arena *arena, const struct cfg *cfg, const struct node *node) {
    outcome_list outcomes = {0};
    if (node->successors.count != 2) return outcomes;
    for_each (arm, node->successors)
        if (node->loop && !loop_holds(node->loop, *arm)) return outcomes;
    unsigned first = work_under(cfg, node->successors.at[0]),
             second = work_under(cfg, node->successors.at[1]);
    if (ends_program(node->successors.at[0]) || ends_program(node->successors.at[1]))
        second = !(first = ends_program(node->successors.at[1]));
    if (first > 2 * second || second > 2 * first)
        add_outcomes(arena, &outcomes, branch_condition(node), first > second, DEEPEST_CONDITION);
    return outcomes;
}

bool may_wrap_at_edge(LLVMValueRef remainder) {
    int64_t modulus;
    return !is_const_int(operand(remainder, 1), &modulus) || modulus >= 16L * SHORTEST_INTERIOR;
}

static bool adds(LLVMValueRef sum, LLVMValueRef addend, unsigned depth) {
    LLVMOpcode opcode = opcode_of(sum);
    if (sum == addend || !depth || (opcode != LLVMAdd && opcode != LLVMSub)) return sum == addend;
    return adds(operand(sum, 0), addend, depth - 1) ||
           (opcode == LLVMAdd && adds(operand(sum, 1), addend, depth - 1));
}

bool is_shifted_remainder(LLVMValueRef remainder) {
    return adds(operand(remainder, 0), operand(remainder, 1), DEEPEST_SUM);
}

LLVMValueRef build_unwrapped(struct unit *unit, LLVMValueRef remainder) {
    if (!is_shifted_remainder(remainder)) return operand(remainder, 0);
    build_before(unit, remainder);
    return (opcode_of(remainder) == LLVMURem ? LLVMBuildNUWSub : LLVMBuildNSWSub)(
        unit->builder, operand(remainder, 0), operand(remainder, 1), "");
}

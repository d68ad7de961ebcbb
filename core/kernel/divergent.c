/* Refuses a barrier that some work-items of a group certainly skip, only to go on working. A
 * condition that merely might differ is fine: `i < n` may hold for whole groups. So the proof is to
 * work the condition out, for the first work-items of the first group. */
#include "analysis/effects.h"
#include "kernel/variation.h"
#include "support/edit.h"

/* How many ids to try. Group sizes are not known, so a bound that could be the size of a group, or
 * of the data, must prove nothing. */
enum { LOCAL_IDS = 256, GLOBAL_IDS = 32, ROW_IDS = 4, DEEPEST_EXPRESSION = 12 };

struct trial {
    struct unit *unit;
    const struct cfg *cfg;
    const struct node *branch;
    int id;
};

static LLVMValueRef evaluate(const struct trial *trial, LLVMValueRef value, unsigned depth);

/* In the first iteration of the loops around the branch. */
static LLVMValueRef evaluate_phi(const struct trial *trial, LLVMValueRef phi, unsigned depth) {
    const struct node *node = node_of(trial->cfg, phi);
    if (!is_header(node) || !loop_holds(node->loop, trial->branch)) return NULL;
    return evaluate(trial, incoming_from(phi, node->dominator->block), depth + 1);
}

/* An integer constant, or null. The builder folds constants, and so builds nothing. */
static LLVMValueRef evaluate(const struct trial *trial, LLVMValueRef value, unsigned depth) {
    if (!value || depth > DEEPEST_EXPRESSION) return NULL;
    if (!LLVMIsAInstruction(value)) return LLVMIsAConstantInt(value);
    if (LLVMIsAPHINode(value)) return evaluate_phi(trial, value, depth);
    enum builtin builtin = builtin_of(value);
    if (builtin == BUILTIN_LANE) return const_i32(trial->unit, trial->id % KERNEL_GANG);
    if (builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GLOBAL_ID) {
        int tried = !LLVMIsNull(operand(value, 0)) ? ROW_IDS
                    : builtin == BUILTIN_LOCAL_ID  ? LOCAL_IDS
                                                   : GLOBAL_IDS;
        return trial->id < tried ? const_i32(trial->unit, trial->id) : NULL;
    }
    bool is_cast = LLVMIsACastInst(value) && kind_of(value) == LLVMIntegerTypeKind;
    if (!is_cast && !LLVMIsABinaryOperator(value) && !LLVMIsAICmpInst(value) &&
        !LLVMIsASelectInst(value))
        return NULL;
    LLVMValueRef in[3] = {0};
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!(in[i] = evaluate(trial, operand(value, i), depth + 1))) return NULL;
    LLVMBuilderRef builder = trial->unit->builder;
    if (LLVMIsASelectInst(value)) return in[LLVMIsNull(in[0]) ? 2 : 1];
    return LLVMIsAConstantInt(
        is_cast ? LLVMBuildCast(builder, opcode_of(value), in[0], LLVMTypeOf(value), "")
        : LLVMIsAICmpInst(value)
            ? LLVMBuildICmp(builder, LLVMGetICmpPredicate(value), in[0], in[1], "")
            : LLVMBuildBinOp(builder, opcode_of(value), in[0], in[1], ""));
}

/* Whether the work-item may come to `node`, for all that the branches above it tell. */
static bool may_arrive(const struct trial *trial, const struct node *node) {
    for (; node->dominator; node = node->dominator) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(node->dominator->block);
        if (node->predecessors.count != 1 || node->dominator->successors.count != 2) continue;
        LLVMValueRef condition = evaluate(trial, LLVMGetCondition(jump), 0);
        if (condition && LLVMGetSuccessor(jump, LLVMIsNull(condition)) != node->block) return false;
    }
    return true;
}

static bool certainly_parts(struct unit *unit, const struct cfg *cfg, const struct node *branch) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(branch->block);
    bool taken[2] = {false, false};
    for (struct trial trial = {unit, cfg, branch, 0}; trial.id < LOCAL_IDS; trial.id++) {
        LLVMValueRef condition = evaluate(&trial, LLVMGetCondition(jump), 0);
        if (!condition) break;
        if (!taken[LLVMIsNull(condition)] && may_arrive(&trial, branch))
            taken[LLVMIsNull(condition)] = true;
    }
    return taken[0] && taken[1];
}

static bool holds_return(const struct cfg *cfg, const bool *blocks) {
    for_each (node, cfg->nodes)
        if (blocks[(*node)->order] &&
            opcode_of(LLVMGetBasicBlockTerminator((*node)->block)) == LLVMRet)
            return true;
    return false;
}

/* Work that is done in place of the barrier does not count, if a return follows: the others then
 * wait for that return. Work counts if it is another barrier, or if the others come to it too. */
value_list find_later_work(struct unit *unit, const struct cfg *cfg, struct node *skipping,
                           struct node *barrier) {
    value_list work = {0};
    bool *without = find_reachable(unit->arena, cfg, (node_list){&skipping, 1, 1}, false, barrier);
    bool *after = find_reachable(unit->arena, cfg, barrier->successors, false,
                                 skipping->predecessors.count == 1 ? skipping : NULL);
    /* A loop's only way out is no early return: all take it in the end. */
    if (!holds_return(cfg, after))
        after = find_reachable(unit->arena, cfg, barrier->successors, false, NULL);
    for_each (node, cfg->nodes) {
        unsigned order = (*node)->order;
        if (!without[order] || (!after[order] && !is_barrier_block((*node)->block))) continue;
        for_each_in_block (inst, (*node)->block)
            if (!LLVMIsATerminatorInst(inst) && has_side_effects(inst)) {
                push(unit->arena, work, inst);
                break;
            }
    }
    return work;
}

struct node *way_round_barrier(const struct variation *variation, const struct node *node,
                               const struct node *barrier) {
    const struct node *branch = node->dominator;
    if (node->predecessors.count != 1 || branch->successors.count != 2 ||
        !varies(variation, LLVMGetBasicBlockTerminator(branch->block)))
        return NULL;
    /* Those that stay in a loop come to what follows it later. */
    if (branch->loop && !loop_holds(branch->loop, barrier)) return NULL;
    return branch->successors.at[branch->successors.at[0] == node];
}

static bool refuse_if_skipped(struct unit *unit, const struct variation *variation,
                              struct node *barrier) {
    for (struct node *node = barrier; node->dominator; node = node->dominator) {
        struct node *branch = node->dominator,
                    *skipping = way_round_barrier(variation, node, barrier);
        if (!skipping || !certainly_parts(unit, variation->cfg, branch)) continue;
        value_list work = find_later_work(unit, variation->cfg, skipping, barrier);
        if (!work.count) continue;
        LLVMValueRef call = LLVMGetFirstInstruction(barrier->block);
        report_error(unit, call,
                     "only some of a group's work-items reach this barrier; all that have not "
                     "returned must reach the same one");
        note_inlined_calls(unit, call);
        report_note(unit, LLVMGetBasicBlockTerminator(branch->block), "they part here");
        report_note(unit, work.at[0], "the others go on to this");
        return true;
    }
    return false;
}

void refuse_divergent_barriers(struct unit *unit, const struct kernel *kernel) {
    if (!kernel->has_barrier) return;
    const struct variation *variation = analyse_variation(unit, kernel);
    node_list barriers = barrier_nodes(unit->arena, variation->cfg);
    build_before(unit, first_instruction(kernel->body));
    for_each (barrier, barriers)
        if (refuse_if_skipped(unit, variation, *barrier)) return;
}

/* "if (x > *best) *best = x" may be done in any order. That no longer holds if something else can
 * force the store, or if the comparison also decides a count or another store. */
#include "loops/chain.h"

/* A condition that is made from the comparison. */
struct outcome {
    LLVMValueRef condition;
    /* By the condition's value: whether that tells what the comparison gave. */
    bool tells[2];
};

/* Goes on through "&&", "||" and "!". */
static struct outcome follow_logic(LLVMValueRef comparison) {
    struct outcome outcome = {comparison, {true, true}};
    for (LLVMValueRef user; (user = only_user(outcome.condition)); outcome.condition = user) {
        LLVMOpcode opcode = opcode_of(user);
        if (LLVMTypeOf(user) != LLVMTypeOf(comparison)) break;
        bool is_select = opcode == LLVMSelect;
        LLVMValueRef truth = LLVMConstAllOnes(LLVMTypeOf(user));
        if (opcode == LLVMAnd || (is_select && LLVMIsNull(operand(user, 2))))
            outcome.tells[false] = false;
        else if (opcode == LLVMOr || (is_select && operand(user, 1) == truth))
            outcome.tells[true] = false;
        else if (opcode == LLVMXor && operand(user, 1) == truth)
            outcome = (struct outcome){user, {outcome.tells[true], outcome.tells[false]}};
        else
            break;
    }
    return outcome;
}

static bool is_old_value(const struct chain *chain, LLVMValueRef value) {
    while (LLVMIsACastInst(value)) value = operand(value, 0);
    return value == chain->load;
}

/* The way of a branch in which a block lies: 0, 1, or -1 for neither. */
static int arm_of(const struct node *branch, const struct node *node) {
    for (int arm = 0; arm < 2; arm++)
        if (branch->successors.at[arm]->predecessors.count == 1 &&
            dominates(branch->successors.at[arm], node))
            return arm;
    return -1;
}

/* The way that leads to the assignment. */
static int winning_arm(const struct cfg *cfg, const struct chain *chain,
                       const struct node *branch) {
    for_each (link, chain->links)
        for (unsigned i = first_alternative(*link); is_choice(*link) && i < operand_count(*link);
             i++) {
            if (operand(*link, i) != chain->assigned.at[0]) continue;
            const struct node *node = node_of(cfg, *link);
            if (LLVMIsASelectInst(*link)) return arm_of(branch, node);
            const struct node *from = node_of_block(cfg, LLVMGetIncomingBlock(*link, i));
            return from == branch ? branch->successors.at[1] == node : arm_of(branch, from);
        }
    return arm_of(branch, node_of(cfg, chain->store));
}

static bool is_under(const struct node *branch, const struct node *node) {
    return node == branch || arm_of(branch, node) >= 0;
}

static bool depends_on_way(const struct cfg *cfg, const struct node *branch, LLVMValueRef phi) {
    LLVMValueRef seen = NULL;
    for (unsigned i = 0; i < operand_count(phi); i++) {
        if (!is_under(branch, node_of_block(cfg, LLVMGetIncomingBlock(phi, i)))) continue;
        if (seen && seen != operand(phi, i)) return true;
        seen = operand(phi, i);
    }
    return false;
}

static bool decides_nothing_else(const struct cfg *cfg, const struct chain *chain,
                                 const struct node *branch) {
    const struct node *join = NULL;
    for (unsigned order = branch->order; order < branch->subtree_end; order++) {
        const struct node *node = cfg->nodes.at[order];
        if (!is_under(branch, node)) continue;
        for_each (next, node->successors) {
            if (arm_of(branch, *next) >= 0) continue;
            if (join && join != *next) return false;
            join = *next;
        }
        if (node == branch) continue;
        for_each_in_block (inst, node->block)
            if (inst != chain->store && has_side_effects(inst)) return false;
    }
    if (!join) return false;
    for_each_phi (phi, join->block)
        if (!is_link(chain, phi) && depends_on_way(cfg, branch, phi)) return false;
    return true;
}

bool only_picks_candidate(const struct cfg *cfg, const struct chain *chain,
                          LLVMValueRef comparison) {
    struct outcome outcome = follow_logic(comparison);
    LLVMValueRef user = only_user(outcome.condition);
    if (LLVMIsASelectInst(user))
        return is_link(chain, user) &&
               ((outcome.tells[true] && is_old_value(chain, operand(user, 2))) ||
                (outcome.tells[false] && is_old_value(chain, operand(user, 1))));
    /* A callee's blocks have no nodes. */
    const struct node *branch = LLVMIsABranchInst(user) ? node_of(cfg, user) : NULL;
    if (!branch || branch->successors.count != 2) return false;
    int arm = winning_arm(cfg, chain, branch);
    return arm >= 0 && outcome.tells[arm == 0] && decides_nothing_else(cfg, chain, branch);
}

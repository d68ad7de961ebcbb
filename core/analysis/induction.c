#include "analysis/induction.h"

static bool read_step(LLVMValueRef phi, LLVMValueRef next, int64_t *step) {
    LLVMOpcode opcode = opcode_of(next);
    if ((opcode != LLVMAdd && opcode != LLVMSub) || operand(next, 0) != phi ||
        !is_const_int(operand(next, 1), step))
        return false;
    if (opcode == LLVMSub) *step = (int64_t)(0 - (uint64_t)*step);
    return *step != 0;
}

static bool read_test(const struct node *header, LLVMValueRef phi, struct induction *induction) {
    if (header->successors.count != 2) return false;
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(header->block));
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) < LLVMIntUGT) return false;
    bool is_left = operand(test, 0) == phi,
         stays_if_true = loop_holds(header->loop, header->successors.at[0]);
    if ((!is_left && operand(test, 1) != phi) ||
        stays_if_true == loop_holds(header->loop, header->successors.at[1]))
        return false;
    /* The predicates run: greater, greater or equal, less, less or equal. */
    unsigned relation = (LLVMGetICmpPredicate(test) - LLVMIntUGT) % 4;
    bool counts_up = ((relation >= 2) == is_left) == stays_if_true,
         is_inclusive = (relation & 1) == stays_if_true;
    induction->limit = operand(test, is_left);
    induction->limit_offset = is_inclusive ? 0 : counts_up ? -1 : 1;
    return counts_up == (induction->step > 0);
}

bool read_counter(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef *first, int64_t *step) {
    if (!LLVMIsAPHINode(value) || operand_count(value) != 2 || !is_header(node_of(cfg, value)))
        return false;
    bool back =
        is_back_edge(node_of_block(cfg, LLVMGetIncomingBlock(value, 1)), node_of(cfg, value));
    *first = operand(value, !back);
    return read_step(value, operand(value, back), step);
}

bool read_induction(const struct cfg *cfg, LLVMValueRef value, struct induction *induction) {
    if (!read_counter(cfg, value, &induction->first, &induction->step)) return false;
    const struct node *header = node_of(cfg, value);
    induction->loop = header->loop;
    induction->is_only_exit = true;
    if (!read_test(header, value, induction)) return false;
    for (unsigned order = header->order + 1; order < header->loop->end; order++)
        for_each (successor, cfg->nodes.at[order]->successors)
            induction->is_only_exit &= loop_holds(header->loop, *successor);
    return true;
}

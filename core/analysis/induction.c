#include "analysis/induction.h"
#include "support/edit.h"

struct ordering read_ordering(LLVMValueRef comparison, bool truth) {
    /* The predicates run: greater, greater or equal, less, less or equal. */
    unsigned relation = (LLVMGetICmpPredicate(comparison) - LLVMIntUGT) % 4;
    bool is_left_small = (relation >= 2) == truth;
    return (struct ordering){operand(comparison, !is_left_small),
                             operand(comparison, is_left_small), (relation & 1) != truth};
}

static bool read_test(const struct node *header, LLVMValueRef phi, struct induction *induction) {
    if (header->successors.count != 2) return false;
    LLVMValueRef test = branch_condition(header);
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) < LLVMIntUGT) return false;
    bool stays_if_true = loop_holds(header->loop, header->successors.at[0]);
    struct ordering ordering = read_ordering(test, stays_if_true);
    bool counts_up = induction->step > 0;
    if ((counts_up ? ordering.small : ordering.large) != phi ||
        stays_if_true == loop_holds(header->loop, header->successors.at[1]))
        return false;
    induction->limit = counts_up ? ordering.large : ordering.small;
    induction->limit_offset = !ordering.is_strict ? 0 : counts_up ? -1 : 1;
    LLVMValueRef next = operand(phi, operand(phi, 0) == induction->first);
    induction->is_exact = LLVMGetICmpPredicate(test) >= LLVMIntSGT && LLVMGetNSW(next);
    return true;
}

bool read_walk(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef *first, LLVMValueRef *step) {
    if (!LLVMIsAPHINode(value) || operand_count(value) != 2 || !is_header(node_of(cfg, value)))
        return false;
    bool back =
        is_back_edge(node_of_block(cfg, LLVMGetIncomingBlock(value, 1)), node_of(cfg, value));
    LLVMValueRef next = operand(value, back);
    if (opcode_of(next) != LLVMAdd && opcode_of(next) != LLVMSub) return false;
    bool is_swapped = opcode_of(next) == LLVMAdd && operand(next, 1) == value;
    *first = operand(value, !back);
    *step = operand(next, !is_swapped);
    return operand(next, is_swapped) == value;
}

bool read_counter(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef *first, int64_t *step) {
    LLVMValueRef change;
    if (!read_walk(cfg, value, first, &change) || !is_const_int(change, step)) return false;
    if (opcode_of(operand(value, operand(value, 0) == *first)) == LLVMSub)
        *step = (int64_t)(0 - (uint64_t)*step);
    return *step != 0;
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

LLVMValueRef add_counter(struct unit *unit, const struct node *header, LLVMValueRef position,
                         LLVMValueRef step, bool may_wrap) {
    build_before(unit, position);
    LLVMValueRef counter = LLVMBuildPhi(unit->builder, LLVMTypeOf(step), "round");
    for_each (source, header->predecessors) {
        build_before(unit, LLVMGetBasicBlockTerminator((*source)->block));
        add_incoming(counter,
                     is_back_edge(*source, header) ? (may_wrap ? LLVMBuildAdd : LLVMBuildNSWAdd)(
                                                         unit->builder, counter, step, "")
                                                   : LLVMConstNull(LLVMTypeOf(step)),
                     (*source)->block);
    }
    return counter;
}

uint64_t constant_rounds(const struct cfg *cfg, const struct loop *loop) {
    for_each_phi (phi, loop->header->block) {
        struct induction counter;
        int64_t first, limit;
        if (read_induction(cfg, phi, &counter) && counter.is_only_exit && bits_of(phi) >= 32 &&
            is_const_int(counter.first, &first) && is_const_int(counter.limit, &limit) &&
            first == (int32_t)first && limit == (int32_t)limit)
            return MAX((limit + counter.limit_offset - first) / counter.step + 1, 0);
    }
    return 0;
}

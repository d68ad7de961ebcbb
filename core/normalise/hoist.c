/* Move loads out of the test of a loop that writes nothing, as in "k < start[row + 1]". Once the
 * loop is masked, LLVM no longer sees that they stay the same. Its own LICM would also move stores
 * and split loops, which changes the order in which lanes act. */
#include "analysis/effects.h"
#include "normalise/normalise.h"

static bool writes(const struct cfg *cfg, const struct loop *loop) {
    for (unsigned order = loop->header->order; order < loop->end; order++)
        for_each_in_block (inst, cfg->nodes.at[order]->block)
            if (has_side_effects(inst)) return true;
    return false;
}

static bool has_operands_outside(const struct cfg *cfg, const struct loop *loop,
                                 LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (LLVMIsAInstruction(operand(inst, i)) &&
            loop_holds(loop, node_of(cfg, operand(inst, i))))
            return false;
    return true;
}

void hoist_from_headers(struct unit *unit, LLVMValueRef function) {
    struct arena scratch = {0};
    const struct cfg *cfg = analyse_cfg(&scratch, function);
    for_each (loop, cfg->loops) {
        const struct node *header = (*loop)->header, *before = header->dominator;
        if (before->successors.count != 1 || writes(cfg, *loop)) continue;
        for_each_in_block (inst, header->block)
            if ((can_speculate(inst) || (LLVMIsALoadInst(inst) && is_plain_access(inst))) &&
                has_operands_outside(cfg, *loop, inst))
                move_before(unit, inst, LLVMGetBasicBlockTerminator(before->block));
    }
    arena_free(&scratch);
}

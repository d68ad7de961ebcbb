/* Give each tangle of gotos one loop header. A jump backwards to a label that does not dominate it
 * notes the label and goes to that header, which passes it on; what remains has no cycle with two
 * ways in. LLVM's fix-irreducible nests a loop for each label instead, and a state machine's code
 * then grows with the cube of its states. */
#include "analysis/cfg.h"
#include "normalise/normalise.h"
#include "normalise/slots.h"
#include "support/edit.h"
#include "support/flow.h"

struct jump {
    struct node *from, *to;
};
typedef ARRAY_OF(struct jump) jump_list;

static const struct loop *loop_around(struct jump jump) {
    return is_header(jump.to) ? jump.to->loop->parent : jump.to->loop;
}

/* In the order of their targets. */
static jump_list find_stray_jumps(struct arena *arena, const struct cfg *cfg) {
    struct node **in_order = new_array(arena, struct node *, cfg->nodes.count);
    for_each (node, cfg->nodes) in_order[(*node)->reverse_postorder] = *node;
    jump_list jumps = {0};
    for (unsigned i = 0; i < cfg->nodes.count; i++)
        for_each (source, in_order[i]->predecessors)
            if ((*source)->reverse_postorder >= i && !dominates(in_order[i], *source))
                push(arena, jumps, {*source, in_order[i]});
    return jumps;
}

/* The first jump, and those in its loop whose stretches of code overlap with it. */
static jump_list first_tangle(struct arena *arena, jump_list jumps) {
    jump_list tangle = {0};
    unsigned end = jumps.at[0].from->reverse_postorder;
    for_each (jump, jumps) {
        if (jump->to->reverse_postorder > end || loop_around(*jump) != loop_around(jumps.at[0]))
            continue;
        end = MAX(end, jump->from->reverse_postorder);
        push(arena, tangle, *jump);
    }
    return tangle;
}

static const struct node *node_before(jump_list tangle) {
    struct node *top = tangle.at[0].to;
    for_each (jump, tangle) top = common_dominator(common_dominator(top, jump->to), jump->from);
    const struct loop *around = loop_around(tangle.at[0]);
    while (top->loop != around) top = top->loop->header->dominator;
    return top;
}

/* The header seems to lead to a value's uses without its definition. What they would find there
 * must be nothing, rather than the value from an earlier round of the loops around. */
static void forget_values_below(struct unit *unit, const struct cfg *cfg, value_list slots,
                                const struct node *top) {
    build_before(unit, LLVMGetBasicBlockTerminator(top->block));
    forget_slots_written_in(unit, cfg, slots, top->order + 1,
                            MIN(top->subtree_end, top->loop->end));
}

static void untangle(struct unit *unit, jump_list tangle, LLVMBasicBlockRef before) {
    LLVMBasicBlockRef rest = split_before(unit, LLVMGetBasicBlockTerminator(before)),
                      header = merge_edges(unit, rest, &before, 1);
    build_before(unit, LLVMGetBasicBlockTerminator(before));
    LLVMValueRef label = new_variable(unit, const_i32(unit, 0)),
                 plain_jump = LLVMGetBasicBlockTerminator(header);
    build_before(unit, plain_jump);
    LLVMValueRef choice = LLVMBuildSwitch(unit->builder, read_variable(unit, label), rest, 0);
    LLVMInstructionEraseFromParent(plain_jump);
    unsigned labels = 0;
    for_each (jump, tangle) {
        if (jump == tangle.at || jump->to != jump[-1].to)
            LLVMAddCase(choice, const_i32(unit, ++labels), jump->to->block);
        LLVMBasicBlockRef edge = merge_edges(unit, jump->to->block, &jump->from->block, 1);
        build_before(unit, LLVMGetBasicBlockTerminator(edge));
        write_variable(unit, label, const_i32(unit, labels));
        retarget(edge, jump->to->block, header);
    }
}

static bool has_tangle(LLVMValueRef function) {
    struct arena scratch = {0};
    bool found = find_stray_jumps(&scratch, analyse_cfg(&scratch, function)).count;
    arena_free(&scratch);
    return found;
}

void make_reducible(struct unit *unit, LLVMValueRef function) {
    if (!has_tangle(function)) return;
    value_list slots = move_values_to_memory(unit, function);
    do {
        struct arena scratch = {0};
        const struct cfg *cfg = analyse_cfg(&scratch, function);
        jump_list tangle = first_tangle(&scratch, find_stray_jumps(&scratch, cfg));
        const struct node *top = node_before(tangle);
        if (top->loop) forget_values_below(unit, cfg, slots, top);
        untangle(unit, tangle, top->block);
        arena_free(&scratch);
    } while (has_tangle(function));
    /* A block that nothing reaches would stay behind when its successor is outlined. */
    run_function_passes(unit, function, "mem2reg,adce,lower-switch,unreachableblockelim");
}

/* Many of LLVM's passes take quadratic time over a block or a function. So stretches of a long one,
 * each with one way in and one way out, become functions of their own. */
#include "analysis/cfg.h"
#include "lower/lower.h"
#include "support/edit.h"

/* In instructions. */
enum { LONGEST_WHOLE_FUNCTION = 12000, PIECE = 4000, SHORTEST_PIECE = 250, LONGEST_BLOCK = 500 };

/* From the end of one block to the start of another. */
struct stretch {
    LLVMBasicBlockRef top, bottom;
};
typedef ARRAY_OF(struct stretch) stretch_list;

static void cut_blocks(struct unit *unit, LLVMValueRef function) {
    value_list cuts = {0};
    for_each_block (block, function) {
        unsigned length = 0;
        for_each_in_block (inst, block) {
            /* The fixed locals must stay in the first block. */
            if (is_fixed_alloca(inst)) cuts.count = 0;
            if (!LLVMIsAPHINode(inst) && !LLVMIsAAllocaInst(inst) && ++length % LONGEST_BLOCK == 0)
                push(unit->arena, cuts, inst);
        }
    }
    /* From the end, so that each instruction moves once. */
    while (cuts.count) split_before(unit, cuts.at[--cuts.count]);
}

/* What a piece allocated as it ran would be gone when it returned. */
static bool moves_stack(LLVMValueRef inst) {
    return (LLVMIsAAllocaInst(inst) && !is_fixed_alloca(inst)) ||
           calls_intrinsic(inst, "llvm.stacksave") || calls_intrinsic(inst, "llvm.stackrestore");
}

/* Inner and later stretches come first. */
static stretch_list find_stretches(struct arena *arena, const struct cfg *cfg) {
    stretch_list stretches = {0};
    /* By order: the instructions that stay from there on, and how far the open stretch reaches. */
    unsigned *staying = new_array(arena, unsigned, cfg->nodes.count), total = 0;
    const struct node **ends = new_array(arena, const struct node *, cfg->nodes.count);
    /* The next block that must stay. */
    unsigned barrier = cfg->nodes.count;
    for (unsigned order = cfg->nodes.count; order--;) {
        const struct node *node = cfg->nodes.at[order], *next = certain_follower(node, order + 1),
                          *end = next ? ends[next->order] : node;
        if (barrier < end->order) {
            if (end != next && staying[next->order + 1] - staying[end->order] > SHORTEST_PIECE)
                push(arena, stretches, {next->block, end->block});
            end = node;
        } else if (next && total - staying[end->order] > PIECE) {
            push(arena, stretches, {node->block, end->block});
            total = staying[end->order];
            end = node;
        }
        for_each_in_block (inst, node->block) {
            total++;
            if (moves_stack(inst)) barrier = order;
        }
        staying[order] = total;
        ends[order] = end;
    }
    return stretches;
}

static void split_function(struct unit *unit, LLVMValueRef function) {
    if (count_instructions(function) <= LONGEST_WHOLE_FUNCTION) return;
    /* SimplifyCFG would merge the ends of nested branches, and leave no stretch. */
    run_function_passes(unit, function, "unreachableblockelim,sroa,dce");
    if (count_instructions(function) <= LONGEST_WHOLE_FUNCTION) return;
    cut_blocks(unit, function);
    struct arena scratch = {0};
    stretch_list stretches = find_stretches(&scratch, analyse_cfg(&scratch, function));
    for_each (stretch, stretches) {
        LLVMBasicBlockRef first = split_before(unit, LLVMGetBasicBlockTerminator(stretch->top)),
                          after = split_before(unit, first_non_phi(stretch->bottom));
        LLVMValueRef piece =
            callee_of(outline_blocks(unit, first, after, (value_list){0}, "piece"));
        add_attribute(unit, piece, "noinline");
        for_each_instruction (inst, piece)
            if (calls_intrinsic(inst, "llvm.lifetime")) LLVMInstructionEraseFromParent(inst);
    }
    arena_free(&scratch);
}

void split_long_functions(struct unit *unit) {
    inline_marked_calls(unit);
    run_module_passes(unit, "globaldce");
    value_list functions = {0};
    for_each_function (function, unit->module) push(unit->arena, functions, function);
    for_each (function, functions) split_function(unit, *function);
}

/* SimplifyCFG lets an `if` end where the code around it does. All that is decided there then seems
 * to depend on its test, and it cannot be taken out alone. This gives it an end of its own again.
 */
#include "loops/chain.h"
#include "support/edit.h"

/* `cfg` comes to give each new block the node of the branch that it closes. */
static void close_at(struct unit *unit, struct cfg *cfg, struct node *branch,
                     LLVMBasicBlockRef end) {
    block_list sources = predecessors_of(unit->arena, end), own = {0};
    for_each (source, sources)
        if (dominates(branch, node_of_block(cfg, *source))) push(unit->arena, own, *source);
    if (own.count > 1 && own.count < sources.count)
        map_set(&cfg->node_of_block, merge_edges(unit, end, own.at, own.count), branch);
}

static void close_branches(struct unit *unit, LLVMValueRef function, const struct map *blocks) {
    if (!blocks->count) return;
    struct arena scratch = {0};
    struct cfg *cfg = analyse_cfg(&scratch, function);
    for (unsigned i = cfg->nodes.count; i--;) {
        struct node *branch = cfg->nodes.at[i];
        if (branch->successors.count != 2 || !map_get(blocks, branch->block)) continue;
        struct map ends = {.arena = &scratch};
        for (unsigned k = i; k < branch->subtree_end; k++)
            for_each (end, cfg->nodes.at[k]->successors)
                if (!dominates(branch, *end) && map_add(&ends, *end))
                    close_at(unit, cfg, branch, (*end)->block);
    }
    arena_free(&scratch);
    run_function_passes(unit, function, "lcssa");
}

void close_tests_of_carried(struct unit *unit, const struct foreach *loop) {
    struct map blocks = {.arena = unit->arena};
    for_each (carried, loop->carried) {
        struct chain chain = find_chain(unit->arena, body_parameter(loop, carried->parameter));
        for_each (read, chain.reads)
            if (LLVMIsACmpInst(*read) || LLVMIsACastInst(*read)) map_add(&blocks, block_of(*read));
    }
    close_branches(unit, loop->body, &blocks);
}

/* As in "if (x > *best) *best = x". */
void close_tests_of_memory(struct unit *unit, const struct foreach *loop) {
    struct map blocks = {.arena = unit->arena};
    for_each_instruction (inst, loop->body)
        for (unsigned i = 0; LLVMIsACmpInst(inst) && i < 2; i++) {
            LLVMValueRef load = LLVMIsALoadInst(without_extensions(operand(inst, i)));
            if (load) map_add(&blocks, block_of(inst));
        }
    close_branches(unit, loop->body, &blocks);
}

/* Sync dependence, after Rosemann, Moll and Hack, "An Abstract Interpretation for SPMD Divergence
 * on Reducible Control Flow Graphs". Each way out of a divergent branch gets a label, and labels
 * flow forward in the order of the blocks. Where two meet, lanes join. When only one block holds a
 * label, all lanes have rejoined. */
#include "analysis/shapes.h"

struct flow {
    struct shapes *shapes;
    struct arena *arena;
    LLVMValueRef branch;
    node_list *changed;
    unsigned waiting;
    /* The innermost loop around the branch whose end has not been passed. */
    const struct loop *loop;
};

/* Any pointer serves as a label; null is none. */
static void *label_at(const struct flow *flow, const struct label *place) {
    return place->branch == flow->branch ? place->way : NULL;
}

static void send(struct flow *flow, const struct node *from, struct node *to, void *label) {
    bool comes_back = is_back_edge(from, to);
    /* A loop that lanes enter together is not parted by this branch. */
    if (comes_back && !loop_holds(to->loop, node_of(flow->shapes->cfg, flow->branch))) return;
    struct block_facts *block = &flow->shapes->blocks[to->order];
    struct label *place = comes_back ? &flow->shapes->loops[to->loop->number].label : &block->label;
    void *present = label_at(flow, place);
    flow->waiting += !present;
    *place = (struct label){flow->branch, present && present != label ? place : label};
    if (!present || present == label) return;

    if (comes_back) {
        struct loop_facts *loop = &flow->shapes->loops[to->loop->number];
        if (loop->has_divergent_latches) return;
        loop->has_divergent_latches = true;
        loop->cause = flow->branch;
    } else {
        if (block->is_join) return;
        block->is_join = true;
        block->cause = flow->branch;
    }
    push(flow->shapes->arena, *flow->changed, to);
}

static void *new_label(struct flow *flow) { return arena_alloc(flow->arena, 1); }

/* Some lanes go round again while others wait outside, so they may leave by any exit at any time.
 */
static void make_divergent(struct flow *flow, const struct loop *loop) {
    struct loop_facts *facts = &flow->shapes->loops[loop->number];
    bool is_new = !facts->is_divergent;
    facts->is_divergent = true;
    if (is_new) facts->cause = flow->branch;
    for (unsigned order = loop->header->order; order < loop->end; order++) {
        const struct node *node = flow->shapes->cfg->nodes.at[order];
        for_each (exit, node->successors) {
            if (loop_holds(loop, *exit)) continue;
            send(flow, node, *exit, new_label(flow));
            if (is_new) push(flow->shapes->arena, *flow->changed, *exit);
        }
    }
}

static void pass_loop_ends(struct flow *flow, unsigned order) {
    for (; flow->loop && flow->loop->end == order && flow->waiting > 1;
         flow->loop = flow->loop->parent) {
        if (!label_at(flow, &flow->shapes->loops[flow->loop->number].label)) continue;
        flow->waiting--;
        make_divergent(flow, flow->loop);
    }
}

void spread_divergence(struct shapes *shapes, struct node *branch, node_list *changed) {
    struct arena scratch = {0};
    struct flow flow = {shapes,  &scratch, LLVMGetBasicBlockTerminator(branch->block),
                        changed, 0,        branch->loop};
    shapes->blocks[branch->order].branch_diverges = true;
    for_each (successor, branch->successors) send(&flow, branch, *successor, new_label(&flow));

    for (unsigned order = branch->order + 1;; order++) {
        pass_loop_ends(&flow, order);
        if (flow.waiting <= 1 || order == shapes->cfg->nodes.count) break;
        const struct node *node = shapes->cfg->nodes.at[order];
        void *label = label_at(&flow, &shapes->blocks[order].label);
        if (!label) continue;
        if (!node->always_follows && subtree_holds(node->parent, branch))
            shapes->blocks[order].is_partial = true;
        /* Lanes that have returned never rejoin, unlike those that end the program. */
        flow.waiting -= node->successors.count ||
                        opcode_of(LLVMGetBasicBlockTerminator(node->block)) != LLVMRet;
        for_each (successor, node->successors) send(&flow, node, *successor, label);
    }
    arena_free(&scratch);
}

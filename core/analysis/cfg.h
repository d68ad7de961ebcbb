/* A function's reachable blocks, with their dominators and natural loops. */
#ifndef LOCKSTEP_CFG_H
#define LOCKSTEP_CFG_H

#include "support/ir.h"

typedef ARRAY_OF(struct node *) node_list;

struct loop {
    struct node *header;
    struct loop *parent;
    unsigned number;
    /* Its blocks are those from the header's `order` up to, but without, this one. */
    unsigned end;
};

struct node {
    LLVMBasicBlockRef block;
    /* Each neighbour once. */
    node_list predecessors, successors;
    struct node *dominator;
    /* The innermost loop that holds it. */
    struct loop *loop;

    /* The nesting tree is the dominator tree, except that a block after a loop hangs from that
     * loop's header. `order` is the place in its preorder walk, in which every edge but a back
     * edge leads forward, and each subtree and each loop is contiguous. */
    struct node *parent;
    node_list children;
    unsigned order, subtree_end;
    /* Whatever passes the parent comes here too, in the same iteration of each loop around both. */
    bool always_follows;

    unsigned dominance_in, dominance_out, reverse_postorder;
};

struct cfg {
    LLVMValueRef function;
    /* By `order`. */
    node_list nodes;
    ARRAY_OF(struct loop *) loops;
    struct map node_of_block;
};

struct cfg *analyse_cfg(struct arena *arena, LLVMValueRef function);
unsigned count_loops(LLVMValueRef function);

/* Null for an unreachable block. */
static inline struct node *node_of_block(const struct cfg *cfg, LLVMBasicBlockRef block) {
    return map_get(&cfg->node_of_block, block);
}
static inline struct node *node_of(const struct cfg *cfg, LLVMValueRef inst) {
    return node_of_block(cfg, block_of(inst));
}
static inline bool dominates(const struct node *a, const struct node *b) {
    return a->dominance_in <= b->dominance_in && b->dominance_out <= a->dominance_out;
}
static inline bool is_header(const struct node *node) {
    return node->loop && node->loop->header == node;
}
static inline bool loop_holds(const struct loop *loop, const struct node *node) {
    return loop->header->order <= node->order && node->order < loop->end;
}
static inline bool is_computed_in(const struct cfg *cfg, const struct loop *loop,
                                  LLVMValueRef value) {
    return LLVMIsAInstruction(value) && loop_holds(loop, node_of(cfg, value));
}
static inline bool is_back_edge(const struct node *from, const struct node *to) {
    return is_header(to) && loop_holds(to->loop, from);
}
static inline bool subtree_holds(const struct node *root, const struct node *node) {
    return root->order <= node->order && node->order < root->subtree_end;
}
/* Whether the block is one that follows the loop whose header is its parent. */
static inline bool follows_loop(const struct node *node) {
    return node->parent && is_header(node->parent) && !loop_holds(node->parent->loop, node);
}
/* Of a block with two successors. */
static inline LLVMValueRef branch_condition(const struct node *node) {
    return LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block));
}
/* The one block from which this one is entered, or null. */
const struct node *way_in(const struct node *node);
struct node *common_dominator(struct node *a, struct node *b);
/* The first block at or after `order` that always follows `top`, in the same loop; or null. */
const struct node *certain_follower(const struct node *top, unsigned order);
/* Whether each run of the function comes here, and only once. */
bool always_runs(const struct node *node);

/* Its instructions, without phis and casts; 0 if it holds another loop. */
unsigned innermost_length(const struct cfg *cfg, const struct loop *loop);
/* Sets one of LLVM's hints. `value` may be null. */
void hint_at_loop(struct unit *unit, const struct loop *loop, const char *name, LLVMValueRef value);
const struct loop *outermost_loop(const struct node *node);
/* False only if, in one run of the function, `first` never runs before `second` does. */
bool may_come_before(const struct cfg *cfg, LLVMValueRef first, LLVMValueRef second);

#endif

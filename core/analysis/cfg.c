/* Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Nothing
 * here recurses: a long function has a deep dominator tree. */
#include "analysis/cfg.h"
#include "support/flow.h"

struct visit {
    struct node *node;
    unsigned next;
};
typedef ARRAY_OF(struct visit) visit_stack;

static struct node *add_node(struct arena *arena, struct cfg *cfg, LLVMBasicBlockRef block) {
    struct node *node = new_array(arena, struct node, 1);
    node->block = block;
    map_set(&cfg->node_of_block, block, node);
    return node;
}

/* Later successors are visited first, so that the result keeps the source's order. */
static node_list in_reverse_postorder(struct arena *arena, struct cfg *cfg) {
    node_list nodes = {0};
    visit_stack stack = {0};
    push(arena, stack, {add_node(arena, cfg, LLVMGetEntryBasicBlock(cfg->function)), 0});
    while (stack.count) {
        struct visit *top = &stack.at[stack.count - 1];
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(top->node->block);
        unsigned count = LLVMGetNumSuccessors(jump);
        if (top->next == count) {
            push(arena, nodes, top->node);
            stack.count--;
            continue;
        }
        LLVMBasicBlockRef successor = LLVMGetSuccessor(jump, count - ++top->next);
        if (!node_of_block(cfg, successor))
            push(arena, stack, {add_node(arena, cfg, successor), 0});
    }
    node_list reversed = {0};
    while (nodes.count) {
        struct node *node = nodes.at[--nodes.count];
        node->reverse_postorder = reversed.count;
        push(arena, reversed, node);
    }
    return reversed;
}

static void link_neighbours(struct arena *arena, struct cfg *cfg, struct node *node) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(node->block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
        struct node *successor = node_of_block(cfg, LLVMGetSuccessor(jump, i));
        node_list *sources = &successor->predecessors;
        if (sources->count && sources->at[sources->count - 1] == node) continue;
        push(arena, *sources, node);
        push(arena, node->successors, successor);
    }
}

struct node *common_dominator(struct node *a, struct node *b) {
    while (a != b) {
        if (a->reverse_postorder > b->reverse_postorder)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_dominators(node_list nodes) {
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = 1; i < nodes.count; i++) {
            struct node *node = nodes.at[i], *dominator = NULL;
            /* Going backwards, each step up the tree is taken only once. */
            for (unsigned p = node->predecessors.count; p--;) {
                struct node *source = node->predecessors.at[p];
                if (source->dominator || source == nodes.at[0])
                    dominator = dominator ? common_dominator(dominator, source) : source;
            }
            changed |= dominator != node->dominator;
            node->dominator = dominator;
        }
    }
}

/* A dominator comes before all that it dominates, so subtree sizes need no tree walk. */
static void number_dominator_tree(struct arena *arena, node_list nodes) {
    unsigned *size = new_array(arena, unsigned, nodes.count);
    for (unsigned i = nodes.count; i--;) {
        size[i]++;
        if (i) size[nodes.at[i]->dominator->reverse_postorder] += size[i];
    }
    for (unsigned i = 0; i < nodes.count; i++) {
        struct node *node = nodes.at[i];
        if (i) {
            node->dominance_in = node->dominator->dominance_out;
            node->dominator->dominance_out += size[i];
        }
        node->dominance_out = node->dominance_in + 1;
    }
}

static struct loop *outermost(struct loop *loop) {
    while (loop->parent) loop = loop->parent;
    return loop;
}

/* Inner loops have been found already. */
static void find_loop_at(struct arena *arena, struct cfg *cfg, struct node *header) {
    node_list pending = {0};
    for_each (source, header->predecessors)
        if (dominates(header, *source)) push(arena, pending, *source);
    if (!pending.count) return;
    struct loop *loop = new_array(arena, struct loop, 1);
    *loop = (struct loop){.header = header, .number = cfg->loops.count};
    push(arena, cfg->loops, loop);
    header->loop = loop;
    while (pending.count) {
        struct node *node = pending.at[--pending.count];
        if (!node->loop) {
            node->loop = loop;
        } else {
            struct loop *inner = outermost(node->loop);
            if (inner == loop) continue;
            inner->parent = loop;
            node = inner->header;
        }
        for_each (source, node->predecessors) push(arena, pending, *source);
    }
}

static bool nested_in(const struct loop *inner, const struct loop *outer) {
    while (inner && inner != outer) inner = inner->parent;
    return inner == outer;
}

static void build_nesting_tree(struct arena *arena, node_list nodes) {
    /* A header's children inside its loop come before those after it. */
    for (int after_loop = 0; after_loop < 2; after_loop++)
        for (unsigned i = 1; i < nodes.count; i++) {
            struct node *node = nodes.at[i];
            struct loop *left = NULL;
            for (struct loop *loop = node->dominator->loop; !nested_in(node->loop, loop);
                 loop = loop->parent)
                left = loop;
            if (after_loop != (left != NULL)) continue;
            node->parent = left ? left->header : node->dominator;
            push(arena, node->parent->children, node);
        }
}

static void order_nodes(struct arena *arena, struct cfg *cfg, struct node *entry) {
    visit_stack stack = {0};
    push(arena, stack, {entry, 0});
    push(arena, cfg->nodes, entry);
    while (stack.count) {
        struct visit *top = &stack.at[stack.count - 1];
        if (top->next == top->node->children.count) {
            top->node->subtree_end = cfg->nodes.count;
            stack.count--;
            continue;
        }
        struct node *child = top->node->children.at[top->next++];
        child->order = cfg->nodes.count;
        push(arena, cfg->nodes, child);
        push(arena, stack, {child, 0});
    }
    for_each (node, cfg->nodes)
        for (struct loop *loop = (*node)->loop; loop; loop = loop->parent)
            loop->end = (*node)->order + 1;
}

/* How far in the order an edge leads. Positions are doubled, to fit a loop's end between blocks. */
static unsigned reach_of(const struct node *from, const struct node *to) {
    return is_back_edge(from, to) ? 2 * to->loop->end - 1 : 2 * to->order;
}

static void find_certain_followers(struct arena *arena, struct cfg *cfg) {
    unsigned *farthest = new_array(arena, unsigned, cfg->nodes.count);
    for (unsigned i = cfg->nodes.count; i--;) {
        struct node *node = cfg->nodes.at[i];
        unsigned reach = 0;
        if (opcode_of(LLVMGetBasicBlockTerminator(node->block)) == LLVMRet)
            reach = 2 * cfg->nodes.count;
        for_each (successor, node->successors) reach = MAX(reach, reach_of(node, *successor));
        for_each (child, node->children) {
            (*child)->always_follows = reach <= 2 * (*child)->order;
            reach = MAX(reach, farthest[(*child)->order]);
        }
        farthest[i] = reach;
    }
}

struct cfg *analyse_cfg(struct arena *arena, LLVMValueRef function) {
    struct cfg *cfg = new_array(arena, struct cfg, 1);
    *cfg = (struct cfg){.function = function, .node_of_block = {.arena = arena}};
    node_list nodes = in_reverse_postorder(arena, cfg);
    for_each (node, nodes) link_neighbours(arena, cfg, *node);
    find_dominators(nodes);
    number_dominator_tree(arena, nodes);
    for (unsigned i = nodes.count; i--;) find_loop_at(arena, cfg, nodes.at[i]);
    build_nesting_tree(arena, nodes);
    order_nodes(arena, cfg, nodes.at[0]);
    find_certain_followers(arena, cfg);
    return cfg;
}

const struct node *way_in(const struct node *node) {
    for_each (source, node->predecessors)
        if (*source != node->dominator && !is_back_edge(*source, node)) return NULL;
    return node->dominator;
}

const struct node *certain_follower(const struct node *top, unsigned order) {
    const struct node *node = top;
    while (node && (node->order < order || node->loop != top->loop)) {
        const struct node *next = NULL;
        for_each (child, node->children)
            if ((*child)->always_follows &&
                follows_loop(*child) == (is_header(node) && node != top))
                next = *child;
        node = next;
    }
    return node;
}

unsigned count_loops(LLVMValueRef function) {
    struct arena scratch = {0};
    unsigned count = analyse_cfg(&scratch, function)->loops.count;
    arena_free(&scratch);
    return count;
}

bool always_runs(const struct node *node) {
    if (node->loop) return false;
    for (; node->parent; node = node->parent)
        if (!node->always_follows) return false;
    return true;
}

const struct loop *outermost_loop(const struct node *node) {
    return node->loop ? outermost(node->loop) : NULL;
}

bool may_come_before(const struct cfg *cfg, LLVMValueRef first, LLVMValueRef second) {
    const struct node *a = node_of(cfg, first), *b = node_of(cfg, second);
    if (b->loop && loop_holds(outermost_loop(b), a)) return true;
    if (a != b) return a->order < b->order;
    while (first && first != second) first = LLVMGetNextInstruction(first);
    return first;
}

unsigned innermost_length(const struct cfg *cfg, const struct loop *loop) {
    unsigned length = 0;
    for (unsigned order = loop->header->order; order < loop->end; order++) {
        if (cfg->nodes.at[order]->loop != loop) return 0;
        for_each_in_block (inst, cfg->nodes.at[order]->block)
            length += !LLVMIsAPHINode(inst) && !LLVMIsACastInst(inst);
    }
    return length;
}

void hint_at_loop(struct unit *unit, const struct loop *loop, const char *name,
                  LLVMValueRef value) {
    for_each (source, loop->header->predecessors)
        if (loop_holds(loop, *source))
            set_loop_hint(unit, LLVMGetBasicBlockTerminator((*source)->block), name, value);
}

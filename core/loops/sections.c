/* Find the least stretch of code with one way in and one way out around some instructions, and
 * move it into a function that is called for one lane after another. */
#include "loops/accesses.h"
#include "support/edit.h"

#include <stdlib.h>

static bool is_among(value_list values, LLVMValueRef value) {
    for_each (each, values)
        if (*each == value) return true;
    return false;
}

static bool needs_gang(const struct sharing *sharing, LLVMValueRef inst) {
    const struct local *local =
        LLVMIsAStoreInst(inst) ? local_at(sharing->shapes, address_of(inst)) : NULL;
    return observes_lanes(sharing->arena, inst) || is_foreach_call(inst) ||
           (local && local->is_declared_uniform);
}

static LLVMValueRef next_in_order(const struct cfg *cfg, LLVMValueRef inst) {
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    return next ? next
                : LLVMGetFirstInstruction(cfg->nodes.at[node_of(cfg, inst)->order + 1]->block);
}

/* What a section allocates is gone when it returns, so its scope must end there too. */
static bool leaves_stack_allocated(const struct sharing *sharing, struct section section) {
    unsigned open = 0;
    for (LLVMValueRef inst = section.first; inst != section.after;
         inst = next_in_order(sharing->shapes->cfg, inst)) {
        if (calls_intrinsic(inst, "llvm.stacksave"))
            for_each_user (user, inst) open++;
        if (LLVMIsAAllocaInst(inst) && !open) return true;
        if (calls_intrinsic(inst, "llvm.stackrestore") && open) open--;
    }
    return open;
}

struct section enclose(const struct sharing *sharing, value_list members, bool with_loops) {
    const struct cfg *cfg = sharing->shapes->cfg;
    const struct node *top = node_of(cfg, members.at[0]), *bottom;
    unsigned last = 0;
    for_each (member, members) {
        const struct node *node = node_of(cfg, *member);
        last = MAX(last, node->order);
        if (with_loops && node->loop) node = outermost_loop(node)->header->parent;
        while (!subtree_holds(top, node)) top = top->parent;
    }
    while (top && !(bottom = certain_follower(top, last))) top = top->parent;
    if (!top) return (struct section){0};

    struct section section = {.first = LLVMGetBasicBlockTerminator(top->block),
                              .after = first_non_phi(bottom->block)};
    for (LLVMValueRef inst = section.first; inst; inst = LLVMGetPreviousInstruction(inst))
        if (is_among(members, inst) && !LLVMIsAPHINode(inst)) section.first = inst;
    for_each_in_block (inst, bottom->block)
        if (is_among(members, inst) && !LLVMIsAPHINode(inst))
            section.after = LLVMGetNextInstruction(inst);
    for (LLVMValueRef inst = section.first; inst != section.after; inst = next_in_order(cfg, inst))
        if (needs_gang(sharing, inst)) return (struct section){.meets_lanes = true};
    return leaves_stack_allocated(sharing, section) ? (struct section){0} : section;
}

struct placed {
    struct section section;
    size_t start, end;
};
typedef ARRAY_OF(struct placed) placed_list;

static int by_start(const void *a, const void *b) {
    const struct placed *first = a, *second = b;
    if (first->start != second->start) return first->start < second->start ? -1 : 1;
    return (first->end > second->end) - (first->end < second->end);
}

static struct placed place(const struct map *positions, struct section section) {
    return (struct placed){section, (size_t)map_get(positions, section.first),
                           (size_t)map_get(positions, section.after)};
}

/* The last instruction of a section, which is a phi if it ends at a block's start. */
static LLVMValueRef last_of(const struct cfg *cfg, struct section section) {
    LLVMValueRef last = LLVMGetPreviousInstruction(section.after);
    return last ? last
                : LLVMGetBasicBlockTerminator(
                      cfg->nodes.at[node_of(cfg, section.after)->order - 1]->block);
}

static LLVMValueRef merge_overlapping(const struct sharing *sharing, section_list sections,
                                      placed_list *merged) {
    const struct cfg *cfg = sharing->shapes->cfg;
    struct map positions = {.arena = sharing->arena};
    for_each (node, cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            map_set(&positions, inst, (void *)(positions.count + 1));
    placed_list sorted = {0};
    for_each (section, sections) push(sharing->arena, sorted, place(&positions, *section));
    qsort(sorted.at, sorted.count, sizeof *sorted.at, by_start);

    for_each (each, sorted) {
        struct placed next = *each;
        while (merged->count && merged->at[merged->count - 1].end > next.start) {
            struct section earlier = merged->at[--merged->count].section, later = next.section;
            if (earlier.store || later.store) return later.first;
            LLVMValueRef ends[] = {earlier.first, last_of(cfg, earlier), later.first,
                                   last_of(cfg, later)};
            struct section both = enclose(sharing, (value_list){ends, COUNT_OF(ends), 0}, false);
            if (!both.first) return later.first;
            next = place(&positions, both);
        }
        push(sharing->arena, *merged, next);
    }
    return NULL;
}

/* Arithmetic that does not depend on the section's loads can be done before it, by all lanes. */
static void hoist_arithmetic(const struct sharing *sharing, struct section section) {
    struct map stays = {.arena = sharing->arena};
    for (LLVMValueRef inst = section.first, next; inst && inst != section.after; inst = next) {
        next = LLVMGetNextInstruction(inst);
        bool can_move = inst != section.first && can_speculate(inst);
        for (unsigned i = 0; can_move && i < operand_count(inst); i++)
            can_move = !map_get(&stays, operand(inst, i));
        if (can_move)
            move_before(sharing->unit, inst, section.first);
        else
            map_add(&stays, inst);
    }
}

LLVMValueRef outline_sections(const struct sharing *sharing, section_list sections) {
    struct unit *unit = sharing->unit;
    placed_list merged = {0};
    LLVMValueRef failure = merge_overlapping(sharing, sections, &merged);
    /* In this order, no section's `after` has moved when its turn comes. */
    for (unsigned i = 0; !failure && i < merged.count; i++) {
        struct section section = merged.at[i].section;
        hoist_arithmetic(sharing, section);
        LLVMBasicBlockRef first = split_before(unit, section.first),
                          after = split_before(unit, section.after);
        LLVMValueRef function =
            callee_of(outline_blocks(unit, first, after, (value_list){0}, "section"));
        remove_string_attribute(function, "lockstep-body");
        set_string_attribute(function, "lockstep-section", "");
        for_each_instruction (inst, function)
            if (is_hint(inst))
                LLVMInstructionEraseFromParent(inst);
            else
                drop_alias_scopes(unit, inst);
        if (section.store && !make_atomic_section(unit, section.load, section.store))
            failure = section.store;
    }
    return failure;
}

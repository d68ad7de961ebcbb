/* Leaving a divergent loop would cost a mask, and a blend for each value, in every round. */
#include "analysis/induction.h"
#include "support/edit.h"
#include "widen/widen.h"

/* It is cheaper to keep a count for each lane, which only the lanes that go on advance. */
LLVMValueRef counter_behind(const struct shapes *shapes, LLVMValueRef exit_phi) {
    LLVMValueRef counter = operand(exit_phi, 0), first;
    int64_t step;
    const struct node *exit = node_of(shapes->cfg, exit_phi);
    for (unsigned i = 1; i < operand_count(exit_phi); i++)
        if (operand(exit_phi, i) != counter) return NULL;
    if (!follows_loop(exit) || is_scalar_shape(shape_of(shapes, exit_phi)) ||
        !has_vector_form(LLVMTypeOf(counter)))
        return NULL;
    return read_counter(shapes->cfg, counter, &first, &step) &&
                   node_of(shapes->cfg, counter) == exit->parent
               ? counter
               : NULL;
}

void start_lane_counts(struct widener *w, const struct node *header) {
    for_each (exit, header->children)
        for_each_phi (phi, (*exit)->block) {
            LLVMValueRef counter = counter_behind(w->shapes, phi);
            if (!counter || map_get(&w->lane_counts, counter)) continue;
            LLVMValueRef *counts = new_array(w->arena, LLVMValueRef, w->gang.rows), first;
            int64_t step;
            read_counter(w->shapes->cfg, counter, &first, &step);
            for (unsigned row = 0; row < w->gang.rows; row++)
                counts[row] = new_variable(w->unit, vector_of(w, first, row));
            map_set(&w->lane_counts, counter, counts);
        }
}

void advance_lane_counts(struct widener *w, const struct node *header, const struct mask *mask) {
    LLVMBuilderRef builder = w->unit->builder;
    for_each_phi (counter, header->block) {
        const LLVMValueRef *counts = map_get(&w->lane_counts, counter);
        LLVMValueRef first;
        int64_t step;
        for (unsigned row = 0;
             counts && row < w->gang.rows && read_counter(w->shapes->cfg, counter, &first, &step);
             row++) {
            LLVMValueRef count = read_variable(w->unit, counts[row]);
            LLVMValueRef gain =
                build_masked(w->unit, mask->rows[row], const_int(LLVMTypeOf(count), step),
                             LLVMConstNull(LLVMTypeOf(count)));
            write_variable(w->unit, counts[row], LLVMBuildAdd(builder, count, gain, ""));
        }
    }
}

/* Where all lanes leave together, the header's vectors are still there. A variable for such a phi
 * would often become a second value that each round carries. */
LLVMValueRef last_of_header(const struct shapes *shapes, LLVMValueRef phi) {
    const struct node *exit = node_of(shapes->cfg, phi);
    LLVMValueRef source = only_source(phi);
    if (!follows_loop(exit) || is_header(exit) || !LLVMIsAInstruction(source) ||
        block_of(source) != exit->parent->block ||
        shapes->loops[exit->parent->loop->number].is_divergent)
        return NULL;
    struct shape before = shape_of(shapes, source), after = shape_of(shapes, phi);
    return before.kind == SHAPE_VARYING && after.kind == SHAPE_VARYING &&
                   before.differs_by_row == after.differs_by_row
               ? source
               : NULL;
}

/* A value from before the loop that some lanes leave with. The variable starts with it, so that
 * their edges need no blend. */
LLVMValueRef preset_source(const struct shapes *shapes, LLVMValueRef phi) {
    const struct node *node = node_of(shapes->cfg, phi);
    if (!follows_loop(node) || is_header(node) || is_scalar_shape(shape_of(shapes, phi)))
        return NULL;
    for (unsigned i = 0; i < operand_count(phi); i++) {
        LLVMValueRef source = operand(phi, i);
        if (LLVMIsAInstruction(source) ? !subtree_holds(node->parent, node_of(shapes->cfg, source))
                                       : !LLVMIsUndef(source))
            return source;
    }
    return NULL;
}

/* The block to which lanes leave the loop one by one, if they take every other exit all together.
 * Its mask is what those leave of the loop's, and so costs nothing in each round. */
const struct node *usual_exit(const struct shapes *shapes, const struct loop *loop) {
    const struct node *found = NULL;
    for (unsigned order = loop->header->order; order < loop->end; order++)
        for_each (exit, shapes->cfg->nodes.at[order]->successors) {
            if (loop_holds(loop, *exit) || !shapes->blocks[order].branch_diverges) continue;
            if (found && found != *exit) return NULL;
            found = *exit;
        }
    if (!found || found->parent != loop->header || found->always_follows ||
        !shapes->blocks[found->order].is_partial)
        return NULL;
    for_each (source, found->predecessors)
        if (!loop_holds(loop, *source)) return NULL;
    return found;
}

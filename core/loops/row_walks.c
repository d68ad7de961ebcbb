/* An inner loop in which each lane goes along a row of its own would gather or scatter every
 * element. Unrolled, it reaches neighbours, and each lane moves 16 bytes of those at once. Sums
 * keep their order. */
#include "analysis/address.h"
#include "analysis/induction.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/flow.h"

#include <stdlib.h>

enum { LONGEST_UNROLLED = 400 };

/* The bytes by which a scattered access moves in each round; 0 if it is none, or moves otherwise.
 */
static int64_t pace_of(const struct shapes *shapes, const struct loop *loop, LLVMValueRef inst) {
    if (!is_plain_access(inst) || local_at(shapes, address_of(inst))) return 0;
    struct shape shape = shape_of(shapes, address_of(inst));
    if (shape.kind != SHAPE_VARYING && llabs(shape.stride) < 2L * CHUNK_BYTES) return 0;
    struct address_reader reader = {shapes->unit, shapes->arena, .is_lenient = false};
    struct address address = read_address(&reader, address_of(inst));
    if (!is_steady(shapes->cfg, loop, address.base)) return 0;
    int64_t pace = 0, step;
    for_each (term, address.terms)
        for (unsigned i = 0; i < term->count; i++) {
            LLVMValueRef value = term->factors[i].value, first;
            if (is_steady(shapes->cfg, loop, value)) continue;
            if (term->count > 1 || !read_counter(shapes->cfg, value, &first, &step) ||
                llabs(step) > CHUNK_BYTES || llabs(term->scale) > CHUNK_BYTES)
                return 0;
            pace += term->scale * step;
        }
    return llabs(pace);
}

/* The loop must be a counted one, whose body is one block. */
static unsigned rounds_to_join(const struct shapes *shapes, const struct loop *loop) {
    if (loop->end != loop->header->order + 2) return 1;
    struct induction counter;
    bool is_counted = false;
    for_each_phi (phi, loop->header->block)
        is_counted |= read_induction(shapes->cfg, phi, &counter) && counter.is_only_exit;
    unsigned rounds = 1, size = 0;
    for (unsigned order = loop->header->order; is_counted && order < loop->end; order++)
        for_each_in_block (inst, shapes->cfg->nodes.at[order]->block) {
            if (has_side_effects(inst) && !is_plain_access(inst)) return 1;
            size++;
            int64_t pace = pace_of(shapes, loop, inst);
            if (pace) rounds = MAX(rounds, CHUNK_BYTES / pace);
        }
    while (rounds & (rounds - 1) || (rounds > 1 && rounds * size > LONGEST_UNROLLED)) rounds--;
    return rounds;
}

/* As in "out[i] += x" for each x. LLVM keeps such a sum in a register once the loop is rotated. */
static bool keeps_storing(const struct shapes *shapes) {
    for_each (node, shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if ((*node)->loop && LLVMIsAStoreInst(inst) &&
                LLVMGetMetadata(inst, metadata_kind(shapes->unit, "noalias")) &&
                is_steady(shapes->cfg, (*node)->loop, address_of(inst)))
                return true;
    return false;
}

static void unroll_in(struct unit *unit, const struct shapes *shapes) {
    bool found = keeps_storing(shapes);
    for_each (loop, shapes->cfg->loops) {
        unsigned rounds = rounds_to_join(shapes, *loop);
        if (rounds == 1) continue;
        found = true;
        set_loop_hint(unit,
                      LLVMGetBasicBlockTerminator(shapes->cfg->nodes.at[(*loop)->end - 1]->block),
                      "llvm.loop.unroll.count", const_i32(unit, rounds));
    }
    if (!found) return;
    run_function_passes(
        unit, shapes->cfg->function,
        "loop-mssa(loop-rotate,licm),loop-unroll<O1;no-partial;no-peeling;no-runtime;"
        "no-upperbound;full-unroll-max=0>");
    tidy_function(unit, shapes->cfg->function);
}

void unroll_row_walks(struct unit *unit, const struct foreach *loop) {
    if (!may_optimise_inner_loops(loop)) return;
    struct arena scratch = {0};
    unroll_in(unit, analyse_whole_body(unit, &scratch, loop, ONE_ROW));
    arena_free(&scratch);
}

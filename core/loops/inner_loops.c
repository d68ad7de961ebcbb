/* Unroll short inner loops and hoist invariants while the body is still scalar. That turns small
 * local arrays into values, and shows the groups in accesses like "pixel[4 * i + c]".
 * It must wait until the body is ready for lanes, since an unrolled store is no longer one
 * statement. LLVM's passes see one lane, so they may not run where lanes share memory on purpose,
 * or where the source can tell at which point they rejoin. */
#include "analysis/address.h"
#include "analysis/induction.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"

#include <stdlib.h>

bool may_optimise_inner_loops(const struct foreach *loop) {
    /* LLVM's analysis of each loop looks at all those before it. */
    enum { MOST_LOOPS = 64 };
    if (!runs_in_unobserved_lanes(loop) || loop->lanes_meet_in_inner_loops) return false;
    unsigned count = count_loops(loop->body);
    return (count || loop->has_scopes) && count <= MOST_LOOPS;
}

static bool is_short(const struct cfg *cfg, const struct loop *loop, uint64_t *total) {
    enum { LARGEST_UNROLLED_BODY = 1000 };
    uint64_t added = innermost_length(cfg, loop) * constant_rounds(cfg, loop);
    if (!added || *total + added > LARGEST_UNROLLED_BODY) return false;
    *total += added;
    return true;
}

/* Whether the loop goes through a record that is each lane's own, or through a small local. */
static bool visits_fields(const struct shapes *shapes, const struct loop *loop) {
    enum { LARGEST_RECORD = 128 };
    for (unsigned order = loop->header->order; order < loop->end; order++)
        for_each_in_block (inst, shapes->cfg->nodes.at[order]->block) {
            if (!is_plain_access(inst) || is_steady(shapes->cfg, loop, address_of(inst))) continue;
            const struct local *local = local_at(shapes, address_of(inst));
            uint64_t bytes =
                local ? local->bytes : llabs(shape_of(shapes, address_of(inst)).stride);
            if (bytes > accessed_bytes(shapes->unit, inst) && bytes <= LARGEST_RECORD) return true;
        }
    return false;
}

/* LLVM's own limit does not count the gathers and the locals that unrolling saves. */
static bool mark_loops_over_fields(struct unit *unit, const struct foreach *loop) {
    struct arena scratch = {0};
    const struct cfg *cfg = analyse_cfg(&scratch, loop->body);
    const struct shapes *shapes = NULL;
    uint64_t total = count_instructions(loop->body);
    bool marks = false;
    for_each (inner, cfg->loops) {
        if (!is_short(cfg, *inner, &total)) continue;
        if (!shapes) shapes = analyse_body(unit, &scratch, loop, ONE_ROW);
        if (!visits_fields(shapes, node_of_block(shapes->cfg, (*inner)->header->block)->loop))
            continue;
        hint_at_loop(unit, *inner, "llvm.loop.unroll.full", NULL);
        marks = true;
    }
    arena_free(&scratch);
    return marks;
}

static bool is_exact_sum(const struct shapes *shapes, LLVMValueRef value) {
    return (opcode_of(value) == LLVMAdd || opcode_of(value) == LLVMSub) && LLVMGetNSW(value) &&
           shape_of(shapes, value).kind == SHAPE_LINEAR;
}

static LLVMValueRef build_wide_sum(const struct shapes *shapes, LLVMValueRef value,
                                   LLVMTypeRef type, unsigned depth) {
    LLVMBuilderRef builder = shapes->unit->builder;
    if (!depth || !is_exact_sum(shapes, value)) return LLVMBuildSExt(builder, value, type, "");
    LLVMValueRef left = build_wide_sum(shapes, operand(value, 0), type, depth - 1),
                 right = build_wide_sum(shapes, operand(value, 1), type, depth - 1);
    return (opcode_of(value) == LLVMAdd ? LLVMBuildNSWAdd : LLVMBuildNSWSub)(builder, left, right,
                                                                             "");
}

/* LLVM regroups sums to hoist their invariant parts, and then forgets that they cannot overflow.
 * Each access would have to test that its lanes are still adjacent, unless its sum has 64 bits. */
static void widen_index_sums(const struct shapes *shapes) {
    enum { DEEPEST_SUM = 4 };
    struct unit *unit = shapes->unit;
    value_list extensions = {0}, sums = {0};
    for_each_instruction (inst, shapes->cfg->function) {
        if (!LLVMIsASExtInst(inst) || bits_of(inst) != 64 || !node_of(shapes->cfg, inst)->loop ||
            shape_of(shapes, inst).kind != SHAPE_LINEAR || !is_exact_sum(shapes, operand(inst, 0)))
            continue;
        build_before(unit, inst);
        push(shapes->arena, extensions, inst);
        push(shapes->arena, sums,
             build_wide_sum(shapes, operand(inst, 0), LLVMTypeOf(inst), DEEPEST_SUM));
    }
    for (unsigned i = 0; i < sums.count; i++) replace_instruction(extensions.at[i], sums.at[i]);
}

static void prepare_counters(struct unit *unit, const struct foreach *loop) {
    struct arena scratch = {0};
    const struct shapes *shapes = analyse_body(unit, &scratch, loop, ROWS_AS_TILE);
    enum { MOST_CHANGED = 8 };
    for (unsigned i = 0; i < MOST_CHANGED && count_rounds_from_zero(shapes); i++)
        shapes = analyse_body(unit, &scratch, loop, ROWS_AS_TILE);
    widen_index_sums(shapes);
    arena_free(&scratch);
}

void optimise_inner_loops(struct unit *unit, const struct foreach *loop) {
    enum { DEEPEST_NEST = 3 };
    if (!may_optimise_inner_loops(loop)) return;
    if (count_loops(loop->body)) prepare_counters(unit, loop);
    unsigned depth = 0;
    do {
        run_function_passes(
            unit, loop->body,
            "loop(loop-unroll-full),loop-mssa(licm<allowspeculation>),instsimplify");
        tidy_function(unit, loop->body);
    } while (++depth < DEEPEST_NEST && mark_loops_over_fields(unit, loop));
    /* Some indices of locals have only now become constants. */
    if (LLVMIsAAllocaInst(first_instruction(loop->body))) tidy_function(unit, loop->body);
}

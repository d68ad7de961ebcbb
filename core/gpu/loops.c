/* A thread waits for a load only where it uses the value, so unrolling lets it wait once for many.
 * LLVM's own estimate counts only the instructions that it saves. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "gpu/gpu.h"

/* Sizes are in instructions. A larger kernel may need its registers for other things. */
enum { ROUNDS = 16, UNEVEN_ROUNDS = 4, LONGEST_LOOP = 30, LARGEST_BODY = 200 };

/* Whether it reads a buffer at a place that no earlier round's load decides. */
static bool is_known_ahead(const struct cfg *cfg, const struct loop *loop, LLVMValueRef value,
                           unsigned depth) {
    LLVMValueRef first, step;
    if (!is_computed_in(cfg, loop, value)) return true;
    if (LLVMIsAPHINode(value))
        return read_walk(cfg, value, &first, &step) && depth &&
               is_known_ahead(cfg, loop, step, depth - 1);
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!depth || !is_known_ahead(cfg, loop, operand(value, i), depth - 1)) return false;
    return can_speculate(value);
}

/* Whether loads of several rounds could be under way at once. */
static bool can_load_ahead(struct arena *arena, const struct cfg *cfg, const struct loop *loop) {
    enum { DEEPEST_ADDRESS = 6 };
    value_list written = {0}, loads = {0};
    for (unsigned order = loop->header->order; order < loop->end; order++)
        for_each_in_block (inst, cfg->nodes.at[order]->block) {
            if (LLVMIsALoadInst(inst)) push(arena, loads, inst);
            if (acts_across_lanes(inst) || !note_write(arena, &written, inst) ||
                (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst) && !is_math_call(inst) &&
                 !builtin_of(inst)))
                return false;
        }
    for_each (load, loads)
        if (reads_other_buffer(*load, written) &&
            (LLVMIsAPHINode(underlying_pointer(address_of(*load))) ||
             is_known_ahead(cfg, loop, address_of(*load), DEEPEST_ADDRESS)))
            return true;
    return false;
}

/* Whether the number of its rounds may depend on a work-item's ids or data. */
static bool is_uneven(const struct cfg *cfg, const struct loop *loop) {
    for_each_phi (phi, loop->header->block) {
        struct induction counter;
        if (read_induction(cfg, phi, &counter))
            return !counter.is_only_exit || !LLVMIsConstant(counter.first) ||
                   LLVMIsALoadInst(counter.limit);
    }
    return true;
}

/* Given a count of rounds, LLVM would run those left over one at a time, and they may be all. */
static void hide_round_count(struct unit *unit, const struct loop *loop) {
    if (loop->header->successors.count != 2) return;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->header->block);
    build_before(unit, branch);
    LLVMSetCondition(branch, LLVMBuildFreeze(unit->builder, LLVMGetCondition(branch), ""));
}

bool prepare_gpu_loops(struct unit *unit, const struct kernel *kernel, LLVMValueRef body) {
    bool is_bundled = kernel->multiples, is_small = count_instructions(body) <= LARGEST_BODY;
    bool is_simple = has_free_threads(kernel), has_many_loads = false;
    const struct cfg *cfg = analyse_cfg(unit->arena, body);
    for_each (loop, cfg->loops) {
        unsigned length = innermost_length(cfg, *loop);
        /* A bundle has loads enough at once. */
        if (is_bundled || !length || length > LONGEST_LOOP ||
            !can_load_ahead(unit->arena, cfg, *loop))
            continue;
        bool is_even = !is_uneven(cfg, *loop);
        if (is_even && !(is_simple && is_small)) continue;
        has_many_loads |= is_even;
        hint_at_loop(unit, *loop, "llvm.loop.unroll.count",
                     const_i32(unit, is_even ? ROUNDS : UNEVEN_ROUNDS));
        if (!is_even) hide_round_count(unit, *loop);
    }
    /* LLVM declines to widen indices for a GPU, where 64 bits cost more. But a narrow one has to be
     * extended for each access, whereas a wide one becomes a pointer that steps. */
    if (!kernel->observes_lanes && (is_bundled || has_many_loads))
        run_generic_passes(unit, body, "early-cse,loop-mssa(licm,loop-rotate,licm),loop(indvars)");
    return has_many_loads || kernel->is_lone_member;
}

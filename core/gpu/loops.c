/* A thread waits for a load only where it uses the value, so unrolling lets it wait once for many.
 * LLVM's own estimate counts only the instructions that it saves. */
#include "analysis/effects.h"
#include "gpu/gpu.h"
#include "support/flow.h"

/* Sizes are in instructions. A larger kernel may need its registers for other things. */
enum { ROUNDS = 16, LONGEST_LOOP = 30, LARGEST_BODY = 200 };

/* 0 for a loop that loads nothing, or that is not simple. */
static unsigned length_of(const struct cfg *cfg, const struct loop *loop) {
    unsigned length = 0;
    bool loads = false;
    for (unsigned order = loop->header->order; order < loop->end; order++) {
        if (cfg->nodes.at[order]->loop != loop) return 0;
        for_each_in_block (inst, cfg->nodes.at[order]->block) {
            if (has_side_effects(inst) || (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst)))
                return 0;
            loads |= LLVMIsALoadInst(inst) != NULL;
            length += !LLVMIsAPHINode(inst) && !LLVMIsACastInst(inst);
        }
    }
    return loads ? length : 0;
}

/* LLVM declines this for a GPU, where 64 bits cost more. But a narrow index has to be extended for
 * each access, whereas a wide one becomes a pointer that steps. */
static void widen_indices(const struct unit *unit, LLVMValueRef body) {
    struct unit without_target = *unit;
    without_target.machine = NULL;
    run_function_passes(&without_target, body,
                        "early-cse,loop-mssa(licm,loop-rotate,licm),loop(indvars)");
}

bool prepare_gpu_loops(struct unit *unit, const struct kernel *kernel, LLVMValueRef body) {
    if (kernel->observes_lanes) return false;
    bool is_bundled = kernel->multiples, unrolls = false;
    if (!is_bundled && (kernel->has_barrier || count_instructions(body) > LARGEST_BODY))
        return false;
    widen_indices(unit, body);
    /* A bundle has loads enough at once. */
    if (is_bundled) return false;
    const struct cfg *cfg = analyse_cfg(unit->arena, body);
    for_each (loop, cfg->loops) {
        unsigned length = length_of(cfg, *loop);
        if (!length || length > LONGEST_LOOP) continue;
        unrolls = true;
        for_each (source, (*loop)->header->predecessors)
            if (loop_holds(*loop, *source))
                set_loop_hint(unit, LLVMGetBasicBlockTerminator((*source)->block),
                              "llvm.loop.unroll.count", const_i32(unit, ROUNDS));
    }
    return unrolls;
}

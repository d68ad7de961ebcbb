/* Watch a kernel's barriers on the CPU. What counts as skipping one is what kernel/divergent.c
 * refuses, where it can work the condition out. */
#include "analysis/effects.h"
#include "check/calls.h"
#include "check/check.h"
#include "kernel/variation.h"
#include "options/options.h"
#include "support/edit.h"

_Static_assert((int)MOST_WATCHED_BARRIERS == MOST_WRITTEN_BARRIERS,
               "the monitor has room for each");

/* The way of a branch that leads round a barrier. */
struct skip {
    unsigned barrier, way;
    LLVMValueRef branch;
};

struct work {
    unsigned barrier;
    LLVMValueRef inst;
};

/* All are found before any call is added, which would count as work. */
struct plan {
    ARRAY_OF(struct skip) skips;
    ARRAY_OF(struct work) works;
};

static void plan_barrier(struct unit *unit, const struct variation *variation, struct node *barrier,
                         unsigned number, struct plan *plan) {
    struct map seen = {.arena = unit->arena};
    for (struct node *node = barrier; node->dominator; node = node->dominator) {
        struct node *skipping = way_round_barrier(variation, node, barrier);
        if (!skipping) continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->dominator->block);
        push(unit->arena, plan->skips,
             {number, LLVMGetSuccessor(branch, 1) == skipping->block, branch});
        value_list work = find_later_work(unit, variation->cfg, skipping, barrier);
        for_each (inst, work)
            if (builtin_of(*inst) != BUILTIN_BARRIER && map_add(&seen, *inst))
                push(unit->arena, plan->works, {number, *inst});
    }
}

static LLVMValueRef build_progress(struct unit *unit, LLVMValueRef body, unsigned barriers) {
    build_before(unit, skip_fixed_allocas(first_instruction(body)));
    LLVMTypeRef word = int_type(unit, 32);
    LLVMValueRef progress = build_local(
        unit, LLVMArrayType2(word, sizeof(struct progress) / sizeof(uint32_t) + barriers), "");
    for (int i = 0; i < 6; i++) {
        LLVMValueRef id = build_builtin(unit, i < 3 ? BUILTIN_GROUP_ID : BUILTIN_LOCAL_ID, word,
                                        VALUES(const_i32(unit, i % 3)));
        LLVMBuildStore(
            unit->builder, id,
            LLVMBuildGEP2(unit->builder, word, progress, VALUES(const_i32(unit, i)), ""));
    }
    call_monitor(unit, "work_item", VALUES(progress, const_i32(unit, barriers)));
    return progress;
}

void watch_barriers(struct unit *unit, const struct kernel *kernel) {
    if (!unit->options->check || !kernel->has_barrier) return;
    const struct variation *variation = analyse_variation(unit, kernel);
    node_list barriers = barrier_nodes(unit->arena, variation->cfg);
    struct plan plan = {0};
    value_list calls = {0};
    for (unsigned i = 0; i < barriers.count; i++) {
        plan_barrier(unit, variation, barriers.at[i], i, &plan);
        push(unit->arena, calls, LLVMGetFirstInstruction(barriers.at[i]->block));
    }
    if (!plan.skips.count && !variation->has_parted_barrier) return;

    LLVMValueRef progress = build_progress(unit, kernel->body, barriers.count),
                 count = const_i32(unit, barriers.count);
    for_each (skip, plan.skips) {
        LLVMBasicBlockRef from = block_of(skip->branch),
                          edge = merge_edges(unit, LLVMGetSuccessor(skip->branch, skip->way), &from,
                                             1);
        build_before(unit, LLVMGetBasicBlockTerminator(edge));
        call_monitor(unit, "skip", VALUES(progress, const_i32(unit, skip->barrier)));
    }
    for_each (work, plan.works) {
        build_before(unit, work->inst);
        call_monitor(unit, "work",
                     VALUES(progress, count, const_i32(unit, work->barrier),
                            add_place(unit, work->inst, NULL)));
    }
    for (unsigned i = 0; i < calls.count; i++) {
        build_before(unit, calls.at[i]);
        call_monitor(
            unit, "barrier",
            VALUES(progress, count, const_i32(unit, i), add_place(unit, calls.at[i], NULL)));
        /* A barrier keeps its block to itself. */
        split_before(unit, calls.at[i]);
    }
}

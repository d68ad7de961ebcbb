/* Keep the code before a `break` or `return` inside its loop, where it can tell the difference.
 * That code never comes back to the header, so it is no part of the natural loop, and would run
 * once the loop has ended, for the lanes of all rounds together. A vote would see them all, and a
 * __uniform counter would differ between them. So it gets an edge back that is never taken.
 * Only the unsimplified order of the blocks tells what the source's loop holds, and an early edge
 * would give the header's phis values to mix. Hence marks first, and edges after SROA. */
#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "normalise/normalise.h"
#include "support/edit.h"

struct stretch {
    unsigned first, last;
    LLVMValueRef mark;
};

static LLVMValueRef build_mark(struct unit *unit, LLVMValueRef position, LLVMValueRef loop_mark) {
    build_before(unit, position);
    return build_builtin(unit, BUILTIN_LOOP_MARK, int_type(unit, 32),
                         VALUES(loop_mark ? loop_mark : const_i32(unit, 0)));
}

static LLVMValueRef last_observer_in(struct arena *arena, LLVMBasicBlockRef block) {
    builtin_set telling =
        lane_observers() | only(BUILTIN_UNIFORM_READ) | only(BUILTIN_UNIFORM_WRITE);
    LLVMValueRef found = NULL;
    for_each_in_block (inst, block)
        if (callee_of(inst) &&
            (only(builtin_of(inst)) | builtins_reached(arena, callee_of(inst))) & telling)
            found = inst;
    return found;
}

static void mark_exit_paths_of(struct unit *unit, struct arena *arena, LLVMValueRef function) {
    const struct cfg *cfg = analyse_cfg(arena, function);
    struct stretch *stretches = new_array(arena, struct stretch, cfg->loops.count);
    unsigned *positions = new_array(arena, unsigned, cfg->nodes.count), position = 0;
    for_each_block (block, function) {
        const struct node *node = node_of_block(cfg, block);
        if (!node) continue;
        positions[node->order] = ++position;
        for (const struct loop *loop = node->loop; loop; loop = loop->parent) {
            if (!stretches[loop->number].first) stretches[loop->number].first = position;
            stretches[loop->number].last = position;
        }
    }
    /* Inner loops come first, so each block is marked for the innermost one around it. */
    bool *is_marked = new_array(arena, bool, cfg->nodes.count);
    for_each (loop, cfg->loops) {
        struct stretch *stretch = &stretches[(*loop)->number];
        for (unsigned order = (*loop)->end;
             order < (*loop)->header->subtree_end && !branches_on((*loop)->header, BUILTIN_FOREACH);
             order++) {
            if (is_marked[order] || positions[order] < stretch->first ||
                positions[order] > stretch->last)
                continue;
            LLVMValueRef observer = last_observer_in(arena, cfg->nodes.at[order]->block);
            if (!observer) continue;
            if (!stretch->mark)
                stretch->mark = build_mark(unit, first_non_phi((*loop)->header->block), NULL);
            const struct loop *own = cfg->nodes.at[order]->loop;
            if (!own || loop_holds(own, (*loop)->header))
                build_mark(unit, LLVMGetNextInstruction(observer), stretch->mark);
            is_marked[order] = true;
        }
    }
}

void mark_exit_paths(struct unit *unit) {
    for_each_function (function, unit->module) {
        if (LLVMIsDeclaration(function) || is_scalar_only(function)) continue;
        struct arena scratch = {0};
        /* Clang puts the block that leaves a `for` before its body. */
        for_each_block (block, function)
            if (starts_with(LLVMGetBasicBlockName(block), "for.cond.cleanup") &&
                LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) == 1) {
                LLVMBasicBlockRef after = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0);
                if (after != block) LLVMMoveBasicBlockBefore(block, after);
            }
        mark_exit_paths_of(unit, &scratch, function);
        arena_free(&scratch);
    }
}

static void add_edge_back(struct unit *unit, LLVMValueRef mark, LLVMBasicBlockRef header) {
    LLVMBasicBlockRef path = block_of(mark), rest = split_before(unit, mark);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(path));
    build_at_end(unit, path);
    LLVMBuildCondBr(unit->builder, build_builtin(unit, BUILTIN_NEVER, int_type(unit, 1), NULL, 0),
                    header, rest);
    for_each_phi (phi, header) add_incoming(phi, LLVMGetUndef(LLVMTypeOf(phi)), path);
}

void tie_exit_paths(struct unit *unit, LLVMValueRef function) {
    value_list marks = {0};
    for_each_instruction (inst, function)
        if (builtin_of(inst) == BUILTIN_LOOP_MARK) push(unit->arena, marks, inst);
    if (!marks.count) return;
    const struct cfg *cfg = analyse_cfg(unit->arena, function);
    struct map headers = {.arena = unit->arena};
    for_each (mark, marks)
        if (LLVMIsConstant(operand(*mark, 0)) && is_header(node_of(cfg, *mark)))
            map_set(&headers, *mark, block_of(*mark));
    for_each (mark, marks)
        if (map_get(&headers, operand(*mark, 0)))
            add_edge_back(unit, *mark, map_get(&headers, operand(*mark, 0)));
    for_each (mark, marks) drop_marker(*mark);
}

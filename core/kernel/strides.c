/* Turns strided loops inside out, for the CPU. In `for (i = id; i < n; i += size)`, each gang would
 * walk through all of the memory and take one cache line here and there. So the loop becomes
 *
 *     for (first = id - local_id; first < n; first += size) {
 *         barrier();
 *         i = first + local_id;
 *         if (i < n) ...
 *     }
 *
 * and the group takes each round together. The step is at least the group's size, so `i` can only
 * overflow where the first work-item's next step would have. */
#include "analysis/effects.h"
#include "kernel/pieces.h"
#include "support/edit.h"

enum {
    /* Each costs an analysis of the whole kernel. */
    MOST_LOOPS_TRIED = 8,
    /* In instructions. */
    LARGEST_TEST = 12,
};

struct stride_loop {
    LLVMBasicBlockRef before, header, body, latch, exit;
    LLVMValueRef index, start, step, test;
    /* The operand of `test` that holds the index. */
    unsigned side;
};

static LLVMValueRef without_extension(LLVMValueRef value) {
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) ? operand(value, 0) : value;
}

static bool asks_along_x(LLVMValueRef value, enum builtin builtin) {
    return builtin_of(without_extension(value)) == builtin &&
           LLVMIsNull(operand(without_extension(value), 0));
}

static bool is_id(LLVMValueRef value) {
    return asks_along_x(value, BUILTIN_LOCAL_ID) || asks_along_x(value, BUILTIN_GLOBAL_ID);
}

/* That of the group, or of the grid. */
static bool is_size(LLVMValueRef value) {
    value = without_extension(value);
    if (opcode_of(value) != LLVMMul) return asks_along_x(value, BUILTIN_LOCAL_SIZE);
    unsigned side = asks_along_x(operand(value, 1), BUILTIN_LOCAL_SIZE);
    return asks_along_x(operand(value, side), BUILTIN_LOCAL_SIZE) &&
           asks_along_x(operand(value, !side), BUILTIN_GROUP_COUNT);
}

/* The operand that goes with one for which `matches` holds, or null. */
static LLVMValueRef other_addend(LLVMValueRef sum, bool (*matches)(LLVMValueRef value)) {
    if (opcode_of(sum) != LLVMAdd) return NULL;
    return matches(operand(sum, 0))   ? operand(sum, 1)
           : matches(operand(sum, 1)) ? operand(sum, 0)
                                      : NULL;
}

/* The header's test must be the only way out, and all that the header does. */
static bool has_plain_shape(const struct unit *unit, const struct cfg *cfg, const struct loop *loop,
                            struct stride_loop *found) {
    const struct node *header = loop->header;
    if (header->predecessors.count != 2 || header->successors.count != 2) return false;
    for (unsigned order = header->order + 1; order < loop->end; order++) {
        if (is_barrier_block(cfg->nodes.at[order]->block)) return false;
        for_each (next, cfg->nodes.at[order]->successors)
            if (!loop_holds(loop, *next)) return false;
    }
    unsigned size = 0;
    for_each_in_block (inst, header->block) {
        if (LLVMIsAPHINode(inst) || LLVMIsATerminatorInst(inst)) continue;
        if (++size > LARGEST_TEST || (!can_speculate(inst) && !is_argument_load(unit, inst)))
            return false;
        for_each_user (user, inst)
            if (!loop_holds(loop, node_of(cfg, user))) return false;
    }
    unsigned inside = loop_holds(loop, header->successors.at[1]),
             back = loop_holds(loop, header->predecessors.at[1]);
    *found = (struct stride_loop){
        header->predecessors.at[!back]->block,
        header->block,
        header->successors.at[inside]->block,
        header->predecessors.at[back]->block,
        header->successors.at[!inside]->block,
        .test = LLVMIsAICmpInst(LLVMGetCondition(LLVMGetBasicBlockTerminator(header->block)))};
    return found->test && block_of(found->test) == found->header && found->body != found->header &&
           !loop_holds(loop, header->successors.at[!inside]);
}

static bool steps_by_size(struct stride_loop *loop) {
    for (loop->side = 0; loop->side < 2; loop->side++) {
        loop->index = without_extension(operand(loop->test, loop->side));
        if (LLVMIsAPHINode(loop->index) && block_of(loop->index) == loop->header) break;
    }
    if (loop->side == 2) return false;
    for_each_phi (result, loop->exit)
        if (incoming_from(result, loop->header) == loop->index) return false;
    unsigned ways = comparison_ways(loop->test, loop->side);
    if (LLVMGetSuccessor(LLVMGetBasicBlockTerminator(loop->header), 0) != loop->body)
        ways ^= ANYWHERE;
    LLVMValueRef next = incoming_from(loop->index, loop->latch);
    if ((ways & ~EQUAL) != BELOW || other_addend(next, is_size) != loop->index) return false;
    loop->step = operand(next, operand(next, 0) == loop->index);
    loop->start = incoming_from(loop->index, loop->before);
    /* The first work-item's index must be the lowest, as the test sees it. */
    bool is_signed =
        !is_unsigned_comparison(loop->test) && !LLVMIsAZExtInst(operand(loop->test, loop->side));
    return is_id(loop->start) ||
           (other_addend(loop->start, is_id) && LLVMGetNSW(loop->start) && is_signed);
}

static bool depends_on_phi(LLVMValueRef value, LLVMBasicBlockRef header) {
    if (!LLVMIsAInstruction(value) || block_of(value) != header) return false;
    bool depends = LLVMIsAPHINode(value);
    for (unsigned i = 0; !depends && i < operand_count(value); i++)
        depends = depends_on_phi(operand(value, i), header);
    return depends;
}

/* Asks what a barrier before the loop would do. */
static bool group_comes_together(struct unit *unit, const struct kernel *kernel,
                                 struct stride_loop *loop) {
    loop->before = merge_edges(unit, loop->header, &loop->before, 1);
    build_before(unit, LLVMGetBasicBlockTerminator(loop->before));
    LLVMValueRef trial = add_barrier(unit);
    const struct variation *variation = analyse_variation(unit, kernel);
    LLVMInstructionEraseFromParent(trial);
    /* Merging the edge has replaced the header's phis. */
    if (variation->has_parted_barrier || !steps_by_size(loop)) return false;
    LLVMValueRef offset = other_addend(loop->start, is_id),
                 bound = operand(loop->test, !loop->side);
    return !(offset && varies(variation, offset)) && !varies(variation, bound) &&
           !depends_on_phi(bound, loop->header);
}

/* Builds `value` again, with `replacement` for `replaced`; only its own operands and extensions. */
static LLVMValueRef rebuild(struct unit *unit, LLVMValueRef value, LLVMValueRef replaced,
                            LLVMValueRef replacement) {
    if (value == replaced) return replacement;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        if (without_extension(operand(value, i)) == replaced)
            LLVMSetOperand(copy, i, rebuild(unit, operand(value, i), replaced, replacement));
    LLVMInsertIntoBuilder(unit->builder, copy);
    return copy;
}

static LLVMValueRef build_first_start(struct unit *unit, LLVMValueRef start) {
    LLVMValueRef id =
        without_extension(is_id(start) ? start : operand(start, is_id(operand(start, 1))));
    LLVMValueRef first =
        builtin_of(id) == BUILTIN_LOCAL_ID
            ? const_i32(unit, 0)
            : LLVMBuildNSWMul(unit->builder, ask_position(unit, BUILTIN_GROUP_ID, 0),
                              ask_position(unit, BUILTIN_LOCAL_SIZE, 0), "");
    return rebuild(unit, start, id, first);
}

static LLVMValueRef build_step(struct unit *unit, LLVMValueRef step) {
    LLVMValueRef size = ask_position(unit, BUILTIN_LOCAL_SIZE, 0);
    if (opcode_of(without_extension(step)) == LLVMMul)
        size = LLVMBuildNSWMul(unit->builder, size, ask_position(unit, BUILTIN_GROUP_COUNT, 0), "");
    return LLVMBuildSExtOrBitCast(unit->builder, size, LLVMTypeOf(step), "");
}

static void turn_inside_out(struct unit *unit, struct stride_loop loop) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(loop.index);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(loop.header);
    bool is_exact = LLVMGetNSW(incoming_from(loop.index, loop.latch));
    LLVMValueRef (*add)(LLVMBuilderRef, LLVMValueRef, LLVMValueRef, const char *) =
        is_exact ? LLVMBuildNSWAdd : LLVMBuildAdd;
    build_before(unit, loop.index);
    LLVMValueRef first = LLVMBuildPhi(builder, type, "first");
    build_before(unit, first_non_phi(loop.header));
    replace_instruction(
        loop.index,
        add(builder, first,
            LLVMBuildSExtOrBitCast(builder, ask_position(unit, BUILTIN_LOCAL_ID, 0), type, ""),
            ""));
    build_before(unit, jump);
    LLVMSetCondition(
        jump, rebuild(unit, loop.test, without_extension(operand(loop.test, loop.side)), first));
    build_before(unit, LLVMGetBasicBlockTerminator(loop.before));
    add_incoming(first, build_first_start(unit, loop.start), loop.before);

    /* The header now leads to the barrier and the work-item's own test, and all rejoin in `end`. */
    LLVMValueRef function = LLVMGetBasicBlockParent(loop.header);
    LLVMBasicBlockRef waits = append_block(unit, function, "round"),
                      guard = append_block(unit, function, "guard"),
                      end = append_block(unit, function, "round.end");
    build_at_end(unit, waits);
    add_barrier(unit);
    LLVMBuildBr(builder, guard);
    build_at_end(unit, guard);
    bool stays_when = LLVMGetSuccessor(jump, 0) == loop.body;
    LLVMBuildCondBr(builder, loop.test, stays_when ? loop.body : end, stays_when ? end : loop.body);
    retarget(loop.header, loop.body, waits);
    rename_predecessor(unit, loop.body, loop.header, guard);
    retarget(loop.latch, loop.header, end);

    build_at_end(unit, end);
    for_each_phi (phi, loop.header) {
        if (phi == first) continue;
        LLVMValueRef joined = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        add_incoming(joined, phi, guard);
        add_incoming(joined, incoming_from(phi, loop.latch), loop.latch);
        add_incoming(phi, joined, end);
    }
    add_incoming(first, add(builder, first, build_step(unit, loop.step), ""), end);
    LLVMBuildBr(builder, loop.header);
    rename_predecessor(unit, loop.header, loop.latch, NULL);
}

void turn_strided_loops(struct unit *unit, struct kernel *kernel) {
    /* Arrays that crossed a barrier would lose their vector layout. */
    if (has_locals_in_memory(kernel)) return;
    struct map tried = {.arena = unit->arena};
    for (unsigned round = 0; round < MOST_LOOPS_TRIED; round++) {
        const struct cfg *cfg = analyse_cfg(unit->arena, kernel->body);
        struct stride_loop found;
        unsigned i = 0;
        while (i < cfg->loops.count && !(has_plain_shape(unit, cfg, cfg->loops.at[i], &found) &&
                                         steps_by_size(&found) && map_add(&tried, found.header)))
            i++;
        if (i == cfg->loops.count) return;
        if (!group_comes_together(unit, kernel, &found)) continue;
        turn_inside_out(unit, found);
        kernel->has_barrier = true;
        run_function_passes(unit, kernel->body, "dce");
    }
}

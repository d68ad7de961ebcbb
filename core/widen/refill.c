/* In a random walk, most lanes would idle until the longest walk ends. So once they have idled for
 * as long as a refill takes, the loop is suspended: finished lanes go on to the next round of the
 * loop around it, or take the next iterations of the foreach, and then all resume together. */
#include "normalise/normalise.h"
#include "normalise/slots.h"
#include "support/edit.h"
#include "widen/cost.h"

/* In the units of cost_of. */
enum { COST_OF_REFILL = 24, COST_OF_HANDING_OUT = 40 };

/* Short walks lose by it: the longest must take the time of this many refills. */
enum { REFILLS_TO_GAIN = 16 };

enum { DEEPEST_TEST = 24 };

struct refill {
    struct unit *unit;
    const struct shapes *shapes;
    /* `walk->parent` is the loop around; if that is null, it is the foreach. */
    const struct loop *walk;
    uint64_t round_cost, other_cost;
    /* A variable. */
    LLVMValueRef is_suspended;
};

/* Integer products and exclusive ors are what makes trip counts unrelated. Those of searches and of
 * floating-point iterations are alike, and refilling would only cost time. */
static bool is_scrambled(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value,
                         struct map *seen, unsigned depth) {
    if (!depth || !LLVMIsAInstruction(value) || LLVMIsALoadInst(value) ||
        !loop_holds(loop, node_of(shapes->cfg, value)) ||
        is_scalar_shape(shape_of(shapes, value)) || !map_add(seen, value))
        return false;
    if ((opcode_of(value) == LLVMMul || opcode_of(value) == LLVMXor) && bits_of(value) >= 32)
        return true;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (is_scrambled(shapes, loop, operand(value, i), seen, depth - 1)) return true;
    return false;
}

static bool ends_at_random(const struct shapes *shapes, const struct loop *loop) {
    struct map seen = {.arena = shapes->arena};
    if (!shapes->loops[loop->number].is_divergent) return false;
    for (unsigned order = loop->header->order; order < loop->end; order++) {
        const struct node *node = shapes->cfg->nodes.at[order];
        for_each (exit, node->successors)
            if (!loop_holds(loop, *exit) && node->successors.count == 2 &&
                is_scrambled(shapes, loop, branch_condition(node), &seen, DEEPEST_TEST))
                return true;
    }
    return false;
}

/* Lanes that are in different rounds or iterations would have to gather what now is in one place or
 * in sequence. That is too slow in the walk itself, and in a loop around it. */
static bool would_scatter(const struct refill *refill, const struct node *node,
                          LLVMValueRef access) {
    const struct shapes *shapes = refill->shapes;
    const struct loop *around = refill->walk->parent;
    struct shape shape = shape_of(shapes, address_of(access));
    if (!node->loop || !is_scalar_shape(shape)) return false;
    return (!around && shape.stride) ||
           (loop_holds(around ? around : refill->walk, node) &&
            !is_steady(shapes->cfg, around ? around : refill->walk, address_of(access)));
}

static bool weigh(struct refill *refill) {
    const struct shapes *shapes = refill->shapes;
    const struct loop *around = refill->walk->parent;
    refill->other_cost = COST_OF_REFILL + (around ? 0 : COST_OF_HANDING_OUT);
    for_each (each, shapes->cfg->nodes) {
        const struct node *node = *each;
        bool is_in_walk = loop_holds(refill->walk, node);
        if (around && !loop_holds(around, node)) continue;
        if (node->loop != around && node->loop != refill->walk) return false;
        for_each_in_block (inst, node->block) {
            if (is_plain_access(inst) && would_scatter(refill, node, inst)) return false;
            *(is_in_walk ? &refill->round_cost : &refill->other_cost) += cost_of(shapes, inst);
        }
    }
    return refill->round_cost;
}

static bool find_walk(struct refill *refill, const struct foreach *loop) {
    const struct shapes *shapes = refill->shapes;
    for_each (local, shapes->locals)
        if (LLVMIsAAllocaInst((*local)->root)) return false;
    for_each (each, shapes->cfg->loops) {
        *refill = (struct refill){refill->unit, shapes, .walk = *each};
        if (((*each)->parent || !is_2d(loop)) && ends_at_random(shapes, *each) && weigh(refill))
            return true;
    }
    return false;
}

static block_list sources_of(const struct refill *refill, const struct loop *loop, bool come_back) {
    block_list sources = {0};
    for_each (source, loop->header->predecessors)
        if (is_back_edge(*source, loop->header) == come_back)
            push(refill->unit->arena, sources, (*source)->block);
    return sources;
}

static LLVMValueRef count_lanes(struct unit *unit, LLVMValueRef ones) {
    return build_builtin(unit, BUILTIN_REDUCE, LLVMTypeOf(ones),
                         VALUES(ones, const_i32(unit, COMBINE_ADD)));
}

/* Replaces the block's jump with a choice between `target` and where it led. */
static void divert_if(struct unit *unit, LLVMBasicBlockRef block, LLVMValueRef condition,
                      LLVMBasicBlockRef target) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    LLVMBuildCondBr(unit->builder, condition, target, LLVMGetSuccessor(jump, 0));
    LLVMInstructionEraseFromParent(jump);
}

static void build_before_end(struct unit *unit, LLVMBasicBlockRef block) {
    build_before(unit, LLVMGetBasicBlockTerminator(block));
}

/* `again` is where suspended lanes go. */
static void add_suspension(struct refill *refill, LLVMBasicBlockRef entry, LLVMBasicBlockRef latch,
                           LLVMBasicBlockRef again) {
    enum { FRACTION_BITS = 4 };
    struct unit *unit = refill->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef one = const_i32(unit, 1);
    build_before_end(unit, entry);
    write_variable(unit, refill->is_suspended, const_bool(unit, false));
    LLVMValueRef entered = count_lanes(unit, one);
    uint64_t rounds = MIN((refill->other_cost << FRACTION_BITS) / refill->round_cost, INT16_MAX);
    LLVMValueRef patience = new_variable(
        unit,
        LLVMBuildLShr(builder, LLVMBuildMul(builder, entered, const_i32(unit, (int64_t)rounds), ""),
                      const_i32(unit, FRACTION_BITS), ""));

    LLVMBasicBlockRef suspend = append_block(unit, LLVMGetBasicBlockParent(latch), "suspend");
    build_before_end(unit, latch);
    LLVMValueRef left =
        LLVMBuildSub(builder, read_variable(unit, patience),
                     LLVMBuildSub(builder, entered, count_lanes(unit, one), ""), "");
    write_variable(unit, patience, left);
    divert_if(unit, latch, LLVMBuildICmp(builder, LLVMIntSLT, left, const_i32(unit, 0), ""),
              suspend);
    build_at_end(unit, suspend);
    write_variable(unit, refill->is_suspended, const_bool(unit, true));
    LLVMBuildBr(builder, again);
}

/* Moves to the front what depends only on the index, so that it is not carried round the loops. */
static void hoist_to_front(const struct refill *refill, LLVMValueRef position) {
    struct map is_hoisted = {.arena = refill->shapes->arena};
    bool follows_write = false;
    for_each (node, refill->shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            follows_write |= has_side_effects(inst);
            bool can_move = can_speculate(inst) ||
                            (!follows_write && always_runs(*node) && is_plain_access(inst) &&
                             is_uniform(shape_of(refill->shapes, inst)));
            for (unsigned i = 0; can_move && i < operand_count(inst); i++)
                can_move =
                    !LLVMIsAInstruction(operand(inst, i)) || map_get(&is_hoisted, operand(inst, i));
            if (!can_move) continue;
            map_add(&is_hoisted, inst);
            move_before(refill->unit, inst, position);
        }
}

/* The gang runs BODY_Y iterations from lane 0's index, and each idle lane takes the next. Returns
 * the block in which lanes meet before they come to the front again. */
static LLVMBasicBlockRef hand_out_iterations(struct refill *refill, const struct foreach *loop,
                                             LLVMBasicBlockRef start, LLVMBasicBlockRef end) {
    struct unit *unit = refill->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef x = body_parameter(loop, BODY_X);
    LLVMTypeRef word = int_type(unit, 32), byte = int_type(unit, 8);
    value_list users = users_of(unit->arena, x);
    build_before_end(unit, start);
    LLVMValueRef next = new_variable(unit, const_i32(unit, 0)),
                 own = new_variable(unit, const_i32(unit, 0));
    LLVMValueRef lane = build_builtin(unit, BUILTIN_LANE, word, NULL, 0);
    LLVMValueRef first =
        LLVMBuildSub(builder, x, LLVMBuildZExtOrBitCast(builder, lane, LLVMTypeOf(x), ""), "");

    LLVMBasicBlockRef top = split_before(unit, LLVMGetBasicBlockTerminator(start));
    build_before(unit, LLVMGetFirstInstruction(top));
    LLVMValueRef is_busy = read_variable(unit, refill->is_suspended),
                 base = read_variable(unit, next);
    LLVMValueRef wants = LLVMBuildZExt(builder, LLVMBuildNot(builder, is_busy, ""), byte, "");
    LLVMValueRef rank =
        build_builtin(unit, BUILTIN_SCAN, byte, VALUES(wants, const_i32(unit, COMBINE_ADD)));
    LLVMValueRef offset = LLVMBuildSelect(
        builder, is_busy, read_variable(unit, own),
        LLVMBuildAdd(builder, base, LLVMBuildZExt(builder, rank, word, ""), ""), "");
    set_flag_metadata(unit, offset, metadata_kind(unit, MOSTLY_CONSECUTIVE));
    write_variable(unit, own, offset);
    LLVMValueRef count = LLVMBuildIntCast2(builder, body_parameter(loop, BODY_Y), word, false, "");
    write_variable(
        unit, next,
        build_combine(unit, COMBINE_MIN, count,
                      LLVMBuildAdd(builder, base,
                                   LLVMBuildZExt(builder, count_lanes(unit, wants), word, ""),
                                   "")));
    LLVMValueRef index = LLVMBuildAdd(
        builder, first, LLVMBuildZExtOrBitCast(builder, offset, LLVMTypeOf(x), ""), "");
    for_each (user, users) replace_operand(*user, x, index);
    LLVMValueRef has_work = LLVMBuildICmp(builder, LLVMIntSLT, offset, count, "");
    LLVMValueRef goes_on = build_builtin(unit, BUILTIN_ANY, LLVMTypeOf(has_work), VALUES(has_work));

    LLVMBasicBlockRef sorting = split_before(unit, LLVMGetBasicBlockTerminator(top)),
                      again = split_before(unit, LLVMGetBasicBlockTerminator(end)),
                      done = split_before(unit, LLVMGetBasicBlockTerminator(again));
    retarget(again, done, top);
    build_before_end(unit, top);
    divert_if(unit, top, LLVMBuildNot(builder, goes_on, ""), done);
    build_before_end(unit, sorting);
    divert_if(unit, sorting, LLVMBuildNot(builder, has_work, ""), again);
    return again;
}

static LLVMBasicBlockRef returning_block(LLVMValueRef function) {
    for_each_block (block, function)
        if (opcode_of(LLVMGetBasicBlockTerminator(block)) == LLVMRet) return block;
    return NULL;
}

static LLVMBasicBlockRef merge_sources(const struct refill *refill, const struct loop *loop,
                                       bool come_back) {
    block_list sources = sources_of(refill, loop, come_back);
    return merge_edges(refill->unit, loop->header->block, sources.at, sources.count);
}

/* A lane that has finished its walk brings nothing back to it. */
static void forget_walk(const struct refill *refill, value_list slots, LLVMBasicBlockRef end) {
    const struct cfg *cfg = analyse_cfg(refill->shapes->arena, LLVMGetBasicBlockParent(end));
    const struct loop *around = refill->walk->parent ? node_of_block(cfg, end)->loop : NULL;
    build_before_end(refill->unit, end);
    forget_slots_written_in(refill->unit, cfg, slots, around ? around->header->order : 0,
                            around ? around->end : cfg->nodes.count);
}

static void rewrite(struct refill *refill, const struct foreach *loop) {
    struct unit *unit = refill->unit;
    const struct loop *around = refill->walk->parent;
    LLVMBasicBlockRef entry = merge_sources(refill, refill->walk, false),
                      latch = merge_sources(refill, refill->walk, true),
                      start = LLVMGetEntryBasicBlock(loop->body), front = NULL, again;
    if (!around) {
        front = LLVMInsertBasicBlockInContext(unit->context, start, "front");
        build_at_end(unit, front);
        hoist_to_front(refill, LLVMBuildBr(unit->builder, start));
        build_at_end(unit, start = LLVMInsertBasicBlockInContext(unit->context, front, "start"));
        LLVMBuildBr(unit->builder, front);
    }
    LLVMBasicBlockRef end =
        around ? merge_sources(refill, around, true) : returning_block(loop->body);
    forget_walk(refill, move_values_to_memory(unit, loop->body), end);
    build_before_end(unit, start);
    refill->is_suspended = new_variable(unit, const_bool(unit, false));
    if (around) {
        block_list sources = predecessors_of(unit->arena, around->header->block);
        again = front = merge_edges(unit, around->header->block, sources.at, sources.count);
    } else {
        again = hand_out_iterations(refill, loop, start, end);
    }
    LLVMBasicBlockRef resume = split_before(unit, LLVMGetBasicBlockTerminator(entry));
    build_before_end(unit, front);
    divert_if(unit, front, read_variable(unit, refill->is_suspended), resume);
    add_suspension(refill, resume, latch, again);
    run_function_passes(unit, loop->body, "mem2reg,adce,lcssa");
}

bool add_refilling_body(struct unit *unit, struct foreach *loop) {
    if (!loop->has_free_order || !runs_in_unobserved_lanes(loop) || !count_loops(loop->body))
        return false;
    struct arena scratch = {0};
    struct refill refill = {unit, .shapes = analyse_body(unit, &scratch, loop, ONE_ROW)};
    if (find_walk(&refill, loop)) {
        loop->refill.walk = refill.walk->header->block;
        loop->refill.patience = (int64_t)(REFILLS_TO_GAIN * refill.other_cost / refill.round_cost);
        loop->refill.hands_out_iterations = !refill.walk->parent;
        struct foreach copy = *loop;
        loop->refill.body = copy.body = clone_function(unit, loop->body, NULL);
        refill.shapes = analyse_body(unit, &scratch, &copy, ONE_ROW);
        find_walk(&refill, &copy);
        rewrite(&refill, &copy);
        narrow_arithmetic(unit, &copy);
    }
    arena_free(&scratch);
    return loop->refill.body;
}

/* Read the loop markers. A `for` that runs at most once becomes an `if`. A foreach gets its typed
 * built-ins, a block that starts its body, and a check that nothing jumps into or out of it. */
#include "front/builtins.h"
#include "front/front.h"
#include "support/edit.h"

/* The value of `value` when `condition` is `truth`, or -1. */
static int truth_of(LLVMValueRef value, LLVMValueRef condition, bool truth) {
    if (value == condition) return truth;
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMZExt || opcode == LLVMTrunc)
        return truth_of(operand(value, 0), condition, truth);
    int64_t constant;
    if ((opcode != LLVMICmp && opcode != LLVMXor) || !is_const_int(operand(value, 1), &constant))
        return -1;
    int left = truth_of(operand(value, 0), condition, truth);
    if (left < 0) return -1;
    bool differs = left != (constant != 0);
    return opcode == LLVMICmp && LLVMGetICmpPredicate(value) == LLVMIntEQ ? !differs : differs;
}

/* The block that the branch on a marker's result takes, or null if there is no such branch. */
static LLVMBasicBlockRef successor_when(LLVMValueRef condition, bool truth) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block_of(condition));
    if (!LLVMIsABranchInst(jump) || !LLVMIsConditional(jump)) return NULL;
    int taken = truth_of(LLVMGetCondition(jump), condition, truth);
    return taken < 0 ? NULL : LLVMGetSuccessor(jump, !taken);
}

/* Makes the marker's block end in "br condition, body, exit", where `body` is a new block. */
static void branch_on(struct unit *unit, LLVMValueRef marker, LLVMValueRef condition) {
    LLVMBasicBlockRef header = block_of(marker), exit = successor_when(marker, false);
    LLVMBasicBlockRef body = merge_edges(unit, successor_when(marker, true), &header, 1);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(header);
    build_before(unit, jump);
    LLVMBuildCondBr(unit->builder, condition, body, exit);
    LLVMInstructionEraseFromParent(jump);
    replace_instruction(marker, LLVMConstNull(LLVMTypeOf(marker)));
}

static LLVMValueRef bound(struct unit *unit, LLVMValueRef marker, unsigned position,
                          LLVMTypeRef type) {
    return LLVMBuildIntCast2(unit->builder, operand(marker, position), type, true, "");
}

static LLVMValueRef read_foreach(struct unit *unit, LLVMValueRef marker) {
    enum { PARALLEL, Y, X = Y + 4, TYPE = 1, LOW, HIGH };
    int64_t flags = 0;
    is_const_int(operand(marker, PARALLEL), &flags);
    LLVMValueRef arguments[5];
    for (unsigned axis = 0; axis < 2; axis++) {
        unsigned first = axis ? Y : X;
        int64_t code = 0;
        is_const_int(operand(marker, first + TYPE), &code);
        if (code & TYPE_FLOATING || (code & TYPE_SIZE) > 8)
            report_error(unit, marker,
                         "the bounds of a foreach must be integers of at most 64 bits");
        if (code & TYPE_SIGNED) flags |= axis ? FOREACH_Y_SIGNED : FOREACH_X_SIGNED;
        LLVMTypeRef type = int_type(unit, 8 * (code & TYPE_SIZE));
        arguments[3 - 2 * axis] = bound(unit, marker, first + LOW, type);
        arguments[4 - 2 * axis] = bound(unit, marker, first + HIGH, type);
        if (LLVMIsNull(operand(marker, first))) continue;
        if (axis) flags |= FOREACH_2D;
        LLVMValueRef index =
            build_builtin(unit, BUILTIN_INDEX, type, VALUES(const_i32(unit, axis)));
        LLVMBuildStore(unit->builder, index, operand(marker, first));
    }
    arguments[0] = const_i32(unit, flags);
    return build_builtin(unit, BUILTIN_FOREACH, int_type(unit, 1), arguments, 5);
}

static LLVMValueRef read_turn(struct unit *unit, LLVMValueRef marker) {
    LLVMTypeRef truth = int_type(unit, 1);
    return build_builtin(
        unit, BUILTIN_TURN, truth,
        VALUES(LLVMBuildTruncOrBitCast(unit->builder, operand(marker, 0), truth, "")));
}

static void leave_after_one_run(const struct cfg *cfg, LLVMBasicBlockRef header) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(header);
    struct node *node = node_of_block(cfg, header),
                *body = node_of_block(cfg, LLVMGetSuccessor(jump, 0));
    for_each (source, node->predecessors)
        if (dominates(body, *source)) retarget((*source)->block, header, LLVMGetSuccessor(jump, 1));
}

/* Adds to `found` the blocks of the body from which `node` can be reached. */
static void add_sources(struct arena *arena, struct node *node, const struct node *body,
                        struct map *found) {
    node_list pending = {0};
    push(arena, pending, node);
    while (pending.count) {
        struct node *next = pending.at[--pending.count];
        for_each (source, next->predecessors)
            if (dominates(body, *source) && map_add(found, *source)) push(arena, pending, *source);
    }
}

/* The last block of the body from which control leaves it, or null. */
static struct node *find_way_out(const struct cfg *cfg, const struct node *header,
                                 const struct node *body) {
    for (unsigned i = header->order; i < header->subtree_end; i++) {
        struct node *node = cfg->nodes.at[i];
        if (!dominates(body, node)) continue;
        if (opcode_of(LLVMGetBasicBlockTerminator(node->block)) == LLVMRet) return node;
        for_each (successor, node->successors)
            if (*successor != header && !dominates(body, *successor)) return node;
    }
    return NULL;
}

/* A label that only a goto from the body reaches seems to be part of the body, but it stands after
 * the body's end. The jump to blame is the last one before that end. */
static LLVMValueRef jump_towards(struct unit *unit, const struct cfg *cfg, struct node *header,
                                 const struct node *body, struct node *way_out) {
    struct map continues = {.arena = unit->arena}, leaves = {.arena = unit->arena};
    add_sources(unit->arena, header, body, &continues);
    add_sources(unit->arena, way_out, body, &leaves);
    map_add(&leaves, way_out);
    struct node *leaving = NULL, *blamed = way_out;
    for_each_block (block, cfg->function) {
        struct node *node = node_of_block(cfg, block);
        if (node && map_get(&continues, node))
            blamed = leaving ? leaving : blamed;
        else if (node && map_get(&leaves, node))
            leaving = node;
    }
    return LLVMGetBasicBlockTerminator(blamed->block);
}

static void check_jumps(struct unit *unit, const struct cfg *cfg, LLVMValueRef loop) {
    struct node *header = node_of(cfg, loop);
    if (!header) return;
    struct node *body = header->successors.at[0], *way_out = find_way_out(cfg, header, body);
    if (!way_out) return;
    report_error(unit, jump_towards(unit, cfg, header, body, way_out),
                 "'break', 'return' and 'goto' cannot leave or enter a foreach; use 'continue' to "
                 "end an iteration");
    report_note(unit, loop, "the foreach is here");
}

static value_list find_loop_markers(struct unit *unit, LLVMValueRef function) {
    value_list markers = {0};
    for_each_instruction (inst, function) {
        LLVMValueRef callee = callee_of(inst);
        if (!callee) continue;
        if (is_marker(callee, "index"))
            replace_instruction(inst, LLVMConstNull(LLVMTypeOf(inst)));
        else if (is_marker(callee, "foreach") || is_marker(callee, "once") ||
                 is_marker(callee, "turn"))
            push(unit->arena, markers, inst);
    }
    return markers;
}

static void read_loops_of(struct unit *unit, LLVMValueRef function) {
    value_list markers = find_loop_markers(unit, function), foreaches = {0};
    block_list single_runs = {0};
    for_each (marker, markers) {
        if (!successor_when(*marker, true)) {
            report_error(unit, *marker,
                         "this loop's condition has been changed beyond recognition");
            return;
        }
        build_before(unit, *marker);
        LLVMValueRef callee = callee_of(*marker), condition = const_bool(unit, true);
        if (is_marker(callee, "foreach")) {
            condition = read_foreach(unit, *marker);
            push(unit->arena, foreaches, condition);
        } else {
            if (is_marker(callee, "turn")) condition = read_turn(unit, *marker);
            push(unit->arena, single_runs, block_of(*marker));
        }
        branch_on(unit, *marker, condition);
    }
    /* An inner loop's exit may be an outer one's header, so each change outdates the graph. */
    for_each (header, single_runs) {
        struct arena scratch = {0};
        leave_after_one_run(analyse_cfg(&scratch, function), *header);
        arena_free(&scratch);
    }
    for_each (header, single_runs) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(*header);
        if (LLVMIsConstant(LLVMGetCondition(jump)))
            keep_only_edge(unit, *header, LLVMGetSuccessor(jump, 0));
    }
    const struct cfg *cfg = foreaches.count ? analyse_cfg(unit->arena, function) : NULL;
    for_each (loop, foreaches) check_jumps(unit, cfg, *loop);
}

void read_loops(struct unit *unit) {
    for_each_function (function, unit->module) read_loops_of(unit, function);
    run_module_passes(unit, "function(unreachableblockelim)");
}

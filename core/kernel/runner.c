/* Builds the function that runs a box of groups on the CPU: ordinary SPMD code, in which each piece
 * is the body of a foreach over the work-items. */
#include "analysis/effects.h"
#include "kernel/pieces.h"
#include "support/edit.h"
#include "support/flow.h"

#include <llvm-c/DebugInfo.h>

/* The parameters of a group_runner. */
enum {
    RUNNER_ARGUMENTS,
    RUNNER_BOX,
    RUNNER_SHARED,
    RUNNER_DYNAMIC_SHARED,
    RUNNER_SAVED,
    RUNNER_PARAMETERS
};

enum {
    /* Each doubles a piece, at worst. */
    MOST_DECISIONS = 3,
    /* Groups with several rows were shaped for the cache, so only so many work-items of a row of
     * groups run as one. */
    WIDEST_MERGED_TILE = 256,
};

struct runner {
    struct unit *unit;
    struct cut cut;
    LLVMValueRef function;
    /* For the pieces' parameters. */
    LLVMValueRef *arguments;
    /* The work-items to run: one group's, or with `merges_groups` those of several along x. */
    LLVMValueRef extent[3];
    bool merges_groups, has_square_groups;
    /* Where each piece starts, and where the group ends. */
    LLVMBasicBlockRef *starts, end;
};

/* A loop over ids. A foreach has no `counter`. */
struct id_loop {
    struct repetition loop;
    LLVMValueRef counter, step;
};

static LLVMBasicBlockRef new_block(const struct runner *runner, const char *name) {
    return append_block(runner->unit, runner->function, name);
}

static struct id_loop begin_ids(struct unit *unit, LLVMValueRef low, LLVMValueRef high,
                                LLVMValueRef *id) {
    struct id_loop ids = {.counter = new_variable(unit, low), .step = const_i32(unit, 1)};
    ids.loop = begin_loop(unit);
    *id = read_variable(unit, ids.counter);
    leave_unless(unit, ids.loop, LLVMBuildICmp(unit->builder, LLVMIntSLT, *id, high, ""));
    return ids;
}

/* Sets `ids[0]`, and with `has_rows` `ids[1]`. */
static struct id_loop begin_foreach(const struct runner *runner, const struct item_range *range,
                                    bool has_rows, LLVMValueRef *ids) {
    struct unit *unit = runner->unit;
    struct repetition loop = begin_loop(unit);
    for (int axis = 0; axis <= has_rows; axis++)
        ids[axis] =
            build_builtin(unit, BUILTIN_INDEX, int_type(unit, 32), VALUES(const_i32(unit, axis)));
    int flags = FOREACH_WORK_ITEMS | FOREACH_X_SIGNED | FOREACH_Y_SIGNED |
                (has_rows ? FOREACH_2D : 0) |
                (runner->has_square_groups ? FOREACH_SQUARE_GROUP : 0);
    LLVMValueRef top = has_rows ? range->low[1] : const_i32(unit, 0),
                 bottom = has_rows ? range->high[1] : const_i32(unit, 1);
    leave_unless(
        unit, loop,
        build_builtin(unit, BUILTIN_FOREACH, int_type(unit, 1),
                      VALUES(const_i32(unit, flags), top, bottom, range->low[0], range->high[0])));
    return (struct id_loop){.loop = loop};
}

static void end_ids(struct unit *unit, struct id_loop ids) {
    if (ids.counter)
        write_variable(
            unit, ids.counter,
            LLVMBuildNSWAdd(unit->builder, read_variable(unit, ids.counter), ids.step, ""));
    end_loop(unit, ids.loop);
}

static bool sees_lanes(const struct runner *runner, LLVMValueRef piece) {
    return builtins_reached(runner->unit->arena, piece) & lane_observers();
}

static void call_piece(const struct runner *runner, LLVMValueRef piece) {
    mark_for_inlining(runner->unit,
                      build_call(runner->unit, piece, runner->arguments, LLVMCountParams(piece)));
}

static void loop_over_rows(const struct runner *runner, LLVMValueRef piece,
                           const struct item_range *range) {
    LLVMBuilderRef builder = runner->unit->builder;
    LLVMValueRef *ids = runner->arguments + PIECE_INDEX, *size = runner->arguments + PIECE_SIZE;
    /* With both axes, the vectoriser may run a tile of work-items as one gang. */
    bool has_rows = !sees_lanes(runner, piece) && !is_unused(LLVMGetParam(piece, PIECE_INDEX + 1));
    struct id_loop loops[3];
    unsigned depth = 0;
    for (int axis = 2; axis > has_rows; axis--)
        loops[depth++] = begin_ids(runner->unit, range->low[axis], range->high[axis], &ids[axis]);
    loops[depth++] = begin_foreach(runner, range, has_rows, ids);
    LLVMValueRef item = ids[2];
    for (int axis = 1; axis >= 0; axis--)
        item =
            LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, item, size[axis], ""), ids[axis], "");
    runner->arguments[PIECE_ITEM] = item;
    call_piece(runner, piece);
    while (depth) end_ids(runner->unit, loops[--depth]);
}

/* For gangs that run on from one row into the next. */
static void loop_over_items(const struct runner *runner, LLVMValueRef piece, LLVMValueRef count) {
    LLVMBuilderRef builder = runner->unit->builder;
    LLVMValueRef *arguments = runner->arguments;
    struct item_range all = {{const_i32(runner->unit, 0)}, {count}};
    struct id_loop loop = begin_foreach(runner, &all, false, &arguments[PIECE_ITEM]);
    LLVMValueRef rest = arguments[PIECE_ITEM];
    for (int axis = 0; axis < 2; axis++) {
        arguments[PIECE_INDEX + axis] =
            LLVMBuildURem(builder, rest, arguments[PIECE_SIZE + axis], "");
        rest = LLVMBuildUDiv(builder, rest, arguments[PIECE_SIZE + axis], "");
    }
    arguments[PIECE_INDEX + 2] = rest;
    call_piece(runner, piece);
    end_ids(runner->unit, loop);
}

static void loop_over_gangs(const struct runner *runner, LLVMValueRef piece,
                            const struct item_range *range) {
    struct unit *unit = runner->unit;
    LLVMBuilderRef builder = unit->builder;
    const LLVMValueRef *size = runner->extent;
    LLVMValueRef count =
        LLVMBuildMul(builder, LLVMBuildMul(builder, size[0], size[1], ""), size[2], "");
    LLVMValueRef fills_gangs = LLVMBuildIsNull(
        builder, LLVMBuildURem(builder, size[0], const_i32(unit, KERNEL_GANG), ""), "");
    struct conditional choice =
        begin_if(unit,
                 LLVMBuildOr(builder, fills_gangs,
                             LLVMBuildICmp(builder, LLVMIntEQ, count, size[0], ""), ""),
                 EITHER_WAY);
    loop_over_rows(runner, piece, range);
    begin_else(unit, &choice);
    loop_over_items(runner, piece, count);
    end_if(unit, choice);
}

static void run_piece(const struct runner *runner, LLVMValueRef piece, unsigned decisions) {
    struct unit *unit = runner->unit;
    struct invocation call = {unit, &runner->cut, piece, runner->arguments};
    hoist_group_stores(&call);
    LLVMValueRef decision = decisions < MOST_DECISIONS ? find_decision(&call) : NULL;
    if (decision) {
        struct conditional choice = begin_if(
            unit, LLVMBuildFreeze(unit->builder, build_for_group(&call, decision), ""), EITHER_WAY);
        run_piece(runner, specialise_piece(unit, piece, decision, true), decisions + 1);
        begin_else(unit, &choice);
        run_piece(runner, specialise_piece(unit, piece, decision, false), decisions + 1);
        end_if(unit, choice);
    } else if (!does_nothing(piece)) {
        struct item_range range;
        for (int axis = 0; axis < 3; axis++)
            range.low[axis] = const_i32(unit, 0), range.high[axis] = runner->extent[axis];
        if (sees_lanes(runner, piece)) {
            /* An idle lane still has its vote, and its place in the gang. */
            loop_over_gangs(runner, piece, &range);
        } else {
            narrow_range(&call, &range);
            loop_over_rows(runner, piece, &range);
        }
    }
    if (is_unused(piece)) LLVMDeleteFunction(piece);
}

static LLVMValueRef field(const struct runner *runner, unsigned parameter, uint64_t offset) {
    return build_offset(runner->unit, LLVMGetParam(runner->function, parameter),
                        const_i64(runner->unit, (int64_t)offset));
}

static LLVMValueRef load_field(const struct runner *runner, LLVMTypeRef type, unsigned parameter,
                               uint64_t offset) {
    return LLVMBuildLoad2(runner->unit->builder, type, field(runner, parameter, offset), "");
}

static void refuse_parted_group(const struct runner *runner, LLVMValueRef barriers_reached) {
    struct unit *unit = runner->unit;
    LLVMBasicBlockRef parted = new_block(runner, "parted"),
                      together = new_block(runner, "together");
    LLVMBuildCondBr(
        unit->builder,
        LLVMBuildICmp(unit->builder, LLVMIntUGT, barriers_reached, const_i32(unit, 1), ""), parted,
        together);
    build_at_end(unit, parted);
    const char *text =
        arena_printf(unit->arena, "the work-items of a group of '%s' wait at different barriers",
                     source_name(runner->function));
    LLVMBuildRet(unit->builder, LLVMBuildGlobalString(unit->builder, text, "kernel.fault"));
    build_at_end(unit, together);
}

/* Runs the piece, and goes on to the one after the barrier at which its work-items wait. */
static void build_step(const struct runner *runner, unsigned number) {
    struct unit *unit = runner->unit;
    const struct cut *cut = &runner->cut;
    LLVMValueRef piece = cut->pieces.at[number];
    bool can_reach[MOST_BARRIERS] = {0};
    for_each_instruction (inst, piece) {
        uint64_t offset = group_store_offset(inst);
        if (offset && offset < flag_offset(cut->barriers.count))
            can_reach[offset / FLAG_BYTES - 1] = true;
    }
    build_at_end(unit, runner->starts[number]);
    LLVMValueRef *slots = runner->arguments + LLVMCountParams(piece) - cut->group_slots.count;
    for_each (slot, cut->group_slots)
        *slots++ = load_field(runner, (*slot)->type, RUNNER_SAVED, (*slot)->offset);
    for (unsigned i = 0; i < cut->barriers.count; i++)
        if (can_reach[i])
            LLVMBuildStore(unit->builder, const_i32(unit, 0),
                           field(runner, RUNNER_SAVED, flag_offset(i)));

    run_piece(runner, piece, 0);

    LLVMValueRef flags[MOST_BARRIERS], reached = const_i32(unit, 0);
    for (unsigned i = 0; i < cut->barriers.count; i++) {
        flags[i] = can_reach[i]
                       ? load_field(runner, int_type(unit, 32), RUNNER_SAVED, flag_offset(i))
                       : NULL;
        if (flags[i]) reached = LLVMBuildAdd(unit->builder, reached, flags[i], "");
    }
    if (cut->variation->has_parted_barrier) refuse_parted_group(runner, reached);
    for (unsigned i = 0; i < cut->barriers.count; i++) {
        if (!flags[i]) continue;
        LLVMBasicBlockRef next = new_block(runner, "next");
        LLVMBuildCondBr(unit->builder, LLVMBuildIsNotNull(unit->builder, flags[i], ""),
                        runner->starts[i + 1], next);
        build_at_end(unit, next);
    }
    LLVMBuildBr(unit->builder, runner->end);
}

static void run_group(struct runner *runner) {
    struct unit *unit = runner->unit;
    const struct cut *cut = &runner->cut;
    runner->starts = new_array(unit->arena, LLVMBasicBlockRef, cut->pieces.count);
    for (unsigned i = 0; i < cut->pieces.count; i++) runner->starts[i] = new_block(runner, "piece");
    runner->end = new_block(runner, "end");
    if (cut->some_returned)
        LLVMBuildStore(unit->builder, const_i32(unit, 0),
                       field(runner, RUNNER_SAVED, cut->some_returned->offset));
    LLVMBuildBr(unit->builder, runner->starts[0]);
    for (unsigned i = 0; i < cut->pieces.count; i++) build_step(runner, i);
    build_at_end(unit, runner->end);
}

static LLVMValueRef groups_to_merge(const struct runner *runner, LLVMValueRef left) {
    struct unit *unit = runner->unit;
    const LLVMValueRef *size = runner->arguments + PIECE_SIZE;
    LLVMValueRef one = const_i32(unit, 1);
    LLVMValueRef tile = build_combine(
        unit, COMBINE_MAX,
        LLVMBuildUDiv(unit->builder, const_i32(unit, WIDEST_MERGED_TILE), size[0], ""), one);
    LLVMValueRef is_row = LLVMBuildICmp(unit->builder, LLVMIntEQ, size[1], one, "");
    return LLVMBuildSelect(unit->builder, is_row, left,
                           build_combine(unit, COMBINE_MIN, left, tile), "");
}

static void run_box(struct runner *runner) {
    struct unit *unit = runner->unit;
    LLVMValueRef *arguments = runner->arguments, first[3], end[3];
    for (unsigned d = 0; d < 3; d++) {
#define BOX(member)                                                                                \
    load_field(runner, int_type(unit, 32), RUNNER_BOX,                                             \
               offsetof(struct group_box, member) + d * sizeof(int32_t))
        runner->extent[d] = arguments[PIECE_SIZE + d] = BOX(size);
        arguments[PIECE_COUNT + d] = BOX(count);
        first[d] = BOX(first);
        end[d] = BOX(end);
    }
    struct id_loop loops[3];
    for (int d = 2; d >= 0; d--) {
        loops[d] = begin_ids(unit, first[d], end[d], &arguments[PIECE_GROUP + d]);
        arguments[PIECE_ORIGIN + d] = LLVMBuildNSWMul(unit->builder, arguments[PIECE_GROUP + d],
                                                      arguments[PIECE_SIZE + d], "");
    }
    if (runner->merges_groups) {
        loops[0].step = groups_to_merge(
            runner, LLVMBuildSub(unit->builder, end[0], arguments[PIECE_GROUP], ""));
        runner->extent[0] = LLVMBuildNSWMul(unit->builder, loops[0].step, runner->extent[0], "");
    }
    run_group(runner);
    for (int d = 0; d < 3; d++) end_ids(runner->unit, loops[d]);
    LLVMBuildRet(unit->builder, LLVMConstNull(pointer_type(unit)));
}

static void begin_runner(struct runner *runner, const struct kernel *kernel) {
    struct unit *unit = runner->unit;
    LLVMTypeRef pointer = pointer_type(unit),
                types[RUNNER_PARAMETERS] = {pointer, pointer, pointer, pointer, pointer};
    LLVMValueRef function = runner->function = add_function_like(
        unit, kernel->stub, "groups", LLVMFunctionType(pointer, types, RUNNER_PARAMETERS, false));
    set_string_attribute(function, "lockstep-entry", "");
    remove_string_attribute(function, "lockstep-gang");
    if (kernel->observes_lanes)
        set_string_attribute(function, "lockstep-gang",
                             arena_printf(unit->arena, "%d", KERNEL_GANG));
    for (unsigned i = 0; i < RUNNER_PARAMETERS; i++)
        LLVMAddAttributeAtIndex(function, i + 1, make_attribute(unit, "noalias", 0));

    LLVMMetadataRef scope = LLVMGetSubprogram(kernel->stub);
    LLVMSetCurrentDebugLocation2(
        unit->builder, scope ? LLVMDIBuilderCreateDebugLocation(
                                   unit->context, LLVMDISubprogramGetLine(scope), 1, scope, NULL)
                             : NULL);
    build_at_end(unit, new_block(runner, "entry"));
    LLVMValueRef *arguments = runner->arguments =
        new_array(unit->arena, LLVMValueRef, LLVMCountParams(runner->cut.pieces.at[0]));
    arguments[PIECE_SHARED] = LLVMGetParam(function, RUNNER_SHARED);
    arguments[PIECE_DYNAMIC_SHARED] = LLVMGetParam(function, RUNNER_DYNAMIC_SHARED);
    arguments[PIECE_GROUP_SLOTS] = arguments[PIECE_ITEM_SLOTS] =
        LLVMGetParam(function, RUNNER_SAVED);
    for (unsigned i = 0; i < LLVMCountParams(kernel->stub); i++) {
        const struct argument *argument = &kernel->arguments[i];
        LLVMValueRef value = field(runner, RUNNER_ARGUMENTS, argument->offset);
        if (!argument->is_indirect) {
            value =
                LLVMBuildLoad2(unit->builder, LLVMTypeOf(LLVMGetParam(kernel->stub, i)), value, "");
            LLVMSetAlignment(value, packed_alignment(argument));
        }
        arguments[PIECE_KERNEL_PARAMETERS + i] = value;
    }
}

/* Whether the kernel cannot tell where, along x, one group ends and the next begins. */
static bool can_merge_groups(const struct kernel *kernel) {
    if (kernel->has_barrier || kernel->observes_lanes || kernel->shared.count) return false;
    for_each_instruction (inst, kernel->body) {
        enum builtin builtin = builtin_of(inst);
        bool asks_group = (builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GROUP_ID) &&
                          LLVMIsNull(operand(inst, 0));
        if (asks_group || builtin == BUILTIN_DYNAMIC_SHARED) return false;
    }
    return true;
}

static bool asks_along_y(const struct kernel *kernel) {
    for_each_instruction (inst, kernel->body) {
        enum builtin builtin = builtin_of(inst);
        if ((builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GLOBAL_ID) &&
            !LLVMIsNull(operand(inst, 0)))
            return true;
    }
    return false;
}

void build_group_runner(struct unit *unit, struct kernel *kernel) {
    turn_strided_loops(unit, kernel);
    cut_crowded_joins(unit, kernel);
    struct variation *variation = analyse_variation(unit, kernel);
    struct runner runner = {
        unit,
        {kernel, variation, .barriers = barrier_nodes(unit->arena, variation->cfg)},
        .merges_groups = can_merge_groups(kernel)};
    runner.has_square_groups = !runner.merges_groups && asks_along_y(kernel);
    plan_crossings(unit, &runner.cut);
    if (unit->error_count) return;
    build_pieces(unit, &runner.cut, kernel);
    begin_runner(&runner, kernel);
    run_box(&runner);
    kernel->run_groups = runner.function;
}

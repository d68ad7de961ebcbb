/* Watch the iterations of a foreach. They run in C's order, as the body was written, unless the
 * loop needs its lanes. Each callee gets a copy that takes the iteration's number last. */
#include "analysis/address.h"
#include "check/calls.h"
#include "check/check.h"
#include "check/sites.h"
#include "loops/chain.h"
#include "normalise/normalise.h"
#include "options/options.h"
#include "support/edit.h"

#include <string.h>

/* Two calls of one function are two statements, so each call in the body gets copies of its own,
 * until there are this many. */
enum { MOST_COPIES = 128 };

struct watch {
    struct unit *unit;
    struct arena *arena;
    /* Inner loops keep their lanes, and a watch of their own that reports to this one. */
    bool has_inner_loops;
    bool runs_in_lanes;
    /* From callees to their copies, and the copies that have yet to be watched. */
    struct map copies;
    value_list pending;
    unsigned copy_count;
    /* The place of the body's call that the pending copies are for, if they are for one. */
    LLVMValueRef caller;
};

static LLVMValueRef copy_with_iteration(struct unit *unit, LLVMValueRef function) {
    unsigned count = LLVMCountParams(function);
    LLVMTypeRef type = LLVMGlobalGetValueType(function), types[count + 1];
    LLVMGetParamTypes(type, types);
    types[count] = int_type(unit, 64);
    LLVMValueRef clone = clone_function(unit, function, NULL);
    LLVMValueRef copy =
        add_function_like(unit, function, "watched",
                          LLVMFunctionType(LLVMGetReturnType(type), types, count + 1, false));
    if (is_lane_function(function)) set_string_attribute(copy, "lockstep-lanes", "");
    for (unsigned i = 0; i < count; i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(clone, i), LLVMGetParam(copy, i));
    for_each_block (block, clone) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(copy, block);
    }
    LLVMDeleteFunction(clone);
    return copy;
}

static void call_copy(struct watch *watch, LLVMValueRef call, LLVMValueRef iteration) {
    LLVMValueRef copy = map_get(&watch->copies, callee_of(call));
    if (!copy) {
        copy = copy_with_iteration(watch->unit, callee_of(call));
        map_set(&watch->copies, callee_of(call), copy);
        push(watch->arena, watch->pending, copy);
        watch->copy_count++;
    }
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        push(watch->arena, arguments, operand(call, i));
    push(watch->arena, arguments, iteration);
    build_before(watch->unit, call);
    replace_instruction(call, build_call(watch->unit, copy, arguments.at, arguments.count));
}

static void watch_unseen_call(struct unit *unit, LLVMValueRef call) {
    const char *name = callee_of(call) ? name_of(callee_of(call)) : "";
    bool frees = strcmp(name, "free") == 0 || strcmp(name, "realloc") == 0;
    build_before(unit, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (kind_of(operand(call, i)) == LLVMPointerTypeKind && !LLVMIsConstant(operand(call, i)))
            call_monitor(unit, frees ? "free" : "lend", VALUES(operand(call, i)));
}

static void watch_call(struct watch *watch, const struct shapes *shapes, LLVMValueRef call,
                       LLVMValueRef iteration) {
    LLVMValueRef callee = callee_of(call);
    bool writes = has_side_effects(call);
    if (builtin_of(call) || LLVMIsAIntrinsicInst(call) || (!writes && !may_read(call))) return;
    if (!exact_callee(call) || LLVMIsDeclaration(callee) ||
        string_attribute(callee, "lockstep-math") ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee))) {
        if (writes) watch_unseen_call(watch->unit, call);
        return;
    }
    /* A result that the lanes share must not come to vary. */
    if (writes || !watch->runs_in_lanes || !has_uniform_operands(shapes, call))
        call_copy(watch, call, iteration);
}

static LLVMValueRef build_size_of_local(struct unit *unit, LLVMValueRef local) {
    uint64_t each = LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(local));
    return LLVMBuildMul(
        unit->builder,
        LLVMBuildZExtOrBitCast(unit->builder, operand(local, 0), int_type(unit, 64), ""),
        const_i64(unit, (int64_t)each), "");
}

/* Iterations and calls use the same stack one after another. */
static void forget_locals(const struct shapes *shapes) {
    struct unit *unit = shapes->unit;
    for_each (each, shapes->locals) {
        LLVMValueRef local = LLVMIsAAllocaInst((*each)->root);
        if (!local || (!(*each)->escapes && !(*each)->is_mixed)) continue;
        build_before(unit, skip_fixed_allocas(LLVMGetNextInstruction(local)));
        call_monitor(unit, "forget", VALUES(local, build_size_of_local(unit, local)));
    }
}

/* An inner loop watches itself, and lanes that take turns have chosen their order. */
static const bool *find_left_out(const struct shapes *shapes) {
    const bool *is_in_loop = blocks_under(shapes->arena, shapes->cfg, BUILTIN_FOREACH),
               *is_in_turn = blocks_under(shapes->arena, shapes->cfg, BUILTIN_TURN);
    bool *is_left_out = new_array(shapes->arena, bool, shapes->cfg->nodes.count);
    for (unsigned i = 0; i < shapes->cfg->nodes.count; i++)
        is_left_out[i] = is_in_loop[i] || is_in_turn[i];
    return is_left_out;
}

static void watch_callee(struct watch *watch, LLVMValueRef copy);

static void watch_function(struct watch *watch, const struct shapes *shapes, struct foreach *loop,
                           LLVMValueRef iteration) {
    const bool *is_left_out = find_left_out(shapes);
    value_list calls = {0};
    for_each (node, shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if (LLVMIsACallInst(inst) && !is_left_out[(*node)->order])
                push(shapes->arena, calls, inst);
    watch_accesses(shapes, loop, is_left_out, iteration, watch->caller);
    /* Around inner loops, the monitor knows locals by their place on the stack. */
    if (!watch->has_inner_loops) forget_locals(shapes);
    for_each (call, calls) {
        bool has_own_copies = loop && watch->copy_count < MOST_COPIES;
        if (loop) watch->caller = has_own_copies ? add_place(watch->unit, *call, NULL) : NULL;
        watch_call(watch, shapes, *call, iteration);
        while (loop && watch->pending.count)
            watch_callee(watch, watch->pending.at[--watch->pending.count]);
        if (has_own_copies) watch->copies = (struct map){.arena = watch->arena};
    }
}

static void watch_callee(struct watch *watch, LLVMValueRef copy) {
    if (!watch->has_inner_loops) serialise_foreach_loops(watch->unit, copy);
    tidy_function(watch->unit, copy);
    struct arena scratch = {0};
    struct parameter *parameters = new_array(&scratch, struct parameter, LLVMCountParams(copy));
    for (unsigned i = 0; i < LLVMCountParams(copy); i++) parameters[i].shape.kind = SHAPE_VARYING;
    struct gang_context context = {.parameters = parameters, .lanes_are_iterations = true};
    watch_function(watch, analyse_shapes(watch->unit, &scratch, copy, context), NULL,
                   LLVMGetLastParam(copy));
    arena_free(&scratch);
}

/* Whether each iteration adds the same to it. */
static bool grows_evenly(const struct shapes *shapes, const struct foreach *loop,
                         const struct carried *sum) {
    struct chain chain = find_chain(shapes->arena, body_parameter(loop, sum->parameter));
    for_each (link, chain.links) {
        if (is_choice(*link)) return false;
        for (unsigned i = 0; i < operand_count(*link); i++)
            if (!is_link(&chain, operand(*link, i)) &&
                !is_uniform(shape_of(shapes, operand(*link, i))))
                return false;
    }
    return true;
}

/* The loop with the body as it was written, in which a running sum is still loaded and stored. */
static struct foreach as_written(struct unit *unit, struct arena *arena,
                                 const struct foreach *loop) {
    struct foreach written = *loop;
    written.body = loop->serial_body;
    serialise_foreach_loops(unit, written.body);
    drop_uniform_marks(written.body);
    tidy_function(unit, written.body);
    size_t bytes = LLVMCountParams(written.body) * sizeof *loop->parameters;
    written.parameters = memcpy(arena_alloc(arena, bytes), loop->parameters, bytes);
    written.carried = (__typeof__(written.carried)){0};
    const struct shapes *shapes = analyse_body(unit, arena, &written, ONE_ROW);
    for_each (carried, loop->carried) {
        bool is_even =
            carried->kind == CARRIED_RUNNING_SUM && grows_evenly(shapes, &written, carried);
        if (is_even) push(arena, written.carried, *carried);
        written.parameters[carried->parameter] =
            is_even ? (struct parameter){{.kind = SHAPE_UNIFORM}, PARAMETER_UNIFORM_LOCAL}
                    : (struct parameter){{.kind = SHAPE_VARYING}, PARAMETER_PER_LANE_LOCAL};
    }
    return written;
}

/* Counts from the rectangle's corner, row by row. */
static LLVMValueRef build_iteration(struct unit *unit, const struct foreach *loop) {
    build_before(unit, skip_fixed_allocas(first_instruction(loop->body)));
    LLVMValueRef x0 = body_parameter(loop, BODY_X0),
                 column = build_extent(unit, loop->flags, false, x0, body_parameter(loop, BODY_X));
    if (!is_2d(loop)) return column;
    LLVMValueRef width = build_extent(unit, loop->flags, false, x0, body_parameter(loop, BODY_X1)),
                 row = build_extent(unit, loop->flags, true, body_parameter(loop, BODY_Y0),
                                    body_parameter(loop, BODY_Y));
    return LLVMBuildAdd(unit->builder, LLVMBuildMul(unit->builder, row, width, ""), column, "");
}

static void announce_outer_locals(struct unit *unit, const struct foreach *loop,
                                  const struct shapes *outer) {
    for (unsigned i = BODY_CARRIED + 2 * loop->carried.count; i < LLVMCountParams(loop->body);
         i++) {
        const struct local *local = local_at(outer, operand(loop->call, i));
        if (!local || !LLVMIsAAllocaInst(local->root)) continue;
        bool is_ignored = loop->is_copied[i] || loop->parameters[i].role != PARAMETER_VALUE;
        if (is_ignored || loop->is_outer_array[i] || loop->is_serial)
            call_monitor(unit, "outer_local",
                         VALUES(local->root, build_size_of_local(unit, local->root),
                                const_i64(unit, is_ignored)));
    }
}

static void surround_loop(const struct watch *watch, const struct foreach *loop,
                          const struct shapes *outer) {
    struct unit *unit = watch->unit;
    int flags = (is_2d(loop) ? WATCH_2D : 0) |
                (loop->flags & FOREACH_X_SIGNED ? WATCH_X_SIGNED : 0) |
                (loop->flags & FOREACH_Y_SIGNED ? WATCH_Y_SIGNED : 0) |
                (is_parallel(loop) && !loop->is_serial ? WATCH_THREADS : 0) |
                (watch->has_inner_loops ? WATCH_INNER_LOOPS : 0);
    build_before(unit, loop->call);
    LLVMValueRef x0 = operand(loop->call, BODY_X0);
    LLVMValueRef left = build_extended(unit, loop->flags, false, x0),
                 top = build_extended(unit, loop->flags, true, operand(loop->call, BODY_Y0)),
                 width = build_extent(unit, loop->flags, false, x0, operand(loop->call, BODY_X1));
    call_monitor(
        unit, "begin",
        VALUES(add_place(unit, loop->call, NULL), const_i64(unit, flags), left, top, width));
    announce_outer_locals(unit, loop, outer);
    build_before(unit, LLVMGetNextInstruction(loop->call));
    call_monitor(unit, "end", NULL, 0);
}

void watch_foreach(struct unit *unit, struct foreach *loop, const struct shapes *outer) {
    if (!unit->options->check || loop->flags & FOREACH_WORK_ITEMS) return;
    struct arena arena = {0};
    struct watch watch = {unit, &arena, loop->leaves_lanes_to_inner && !loop->is_serial,
                          .copies = {.arena = &arena}};
    watch.runs_in_lanes = !watch.has_inner_loops && loop_observes_lanes(loop);
    surround_loop(&watch, loop, outer);
    bool is_in_order = !watch.has_inner_loops && !watch.runs_in_lanes;
    struct foreach watched = is_in_order ? as_written(unit, &arena, loop) : *loop;
    if (!is_in_order) watched.carried.count = 0;
    LLVMValueRef iteration = build_iteration(unit, &watched);
    if (watch.has_inner_loops) call_monitor(unit, "iteration", VALUES(iteration));
    watch_function(&watch, analyse_body(unit, &arena, &watched, ONE_ROW), &watched, iteration);
    loop->is_serial |= is_in_order;
    arena_free(&arena);
}

/* The loops around a foreach's body. They count from the rectangle's corner in 64 bits, so no
 * bound can make them overflow. */
#include "widen/steps.h"
#include "report/explain.h"
#include "support/edit.h"

static LLVMValueRef argument(const struct run *run, unsigned parameter) {
    return run->arguments[parameter].rows->scalar;
}

/* An index in 64 bits. */
static LLVMValueRef index_at(const struct run *run, bool is_y, LLVMValueRef distance) {
    return LLVMBuildAdd(
        run->unit->builder,
        build_extended(run->unit, run->loop->flags, is_y, argument(run, is_y ? BODY_Y0 : BODY_X0)),
        distance, "");
}

static LLVMValueRef narrow_index_at(const struct run *run, bool is_y, LLVMValueRef distance) {
    return LLVMBuildTruncOrBitCast(run->unit->builder, index_at(run, is_y, distance),
                                   LLVMTypeOf(argument(run, is_y ? BODY_Y0 : BODY_X0)), "");
}

static LLVMValueRef plus(const struct run *run, LLVMValueRef value, int64_t constant) {
    return LLVMBuildAdd(run->unit->builder, value, const_i64(run->unit, constant), "");
}

struct state cells_of(const struct run *run) {
    struct state cells = new_state(run->unit->arena, run->loop);
    for (unsigned i = 0; i < run->loop->carried.count; i++)
        cells.values[i] = argument(run, run->loop->carried.at[i].parameter);
    return cells;
}

/* The body's arguments as scalars, with room for `extra` more. What varies is poison. */
static LLVMValueRef *scalar_arguments(const struct run *run, unsigned extra) {
    unsigned count = LLVMCountParams(run->loop->body);
    LLVMValueRef *arguments = new_array(run->unit->arena, LLVMValueRef, count + extra);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = is_uniform(run->arguments[i].shape)
                           ? argument(run, i)
                           : LLVMGetPoison(LLVMTypeOf(body_parameter(run->loop, i)));
    return arguments;
}

/* `given` is null, or takes the place of BODY_X1. */
static LLVMValueRef build_test(const struct run *run, LLVMValueRef test, struct area area,
                               LLVMValueRef given) {
    struct unit *unit = run->unit;
    unsigned count = LLVMCountParams(run->loop->body);
    LLVMValueRef *arguments = scalar_arguments(run, TEST_PARAMETERS), *extra = arguments + count;
    arguments[BODY_Y] = narrow_index_at(run, true, area.top);
    if (given) arguments[BODY_X1] = given;
    extra[TEST_X_FIRST] = index_at(run, false, area.left);
    extra[TEST_X_LAST] = index_at(run, false, plus(run, area.right, -1));
    extra[TEST_Y_FIRST] = index_at(run, true, area.top);
    extra[TEST_Y_LAST] = index_at(run, true, plus(run, area.bottom, -1));
    extra[TEST_LANES] = const_i64(unit, step_width(&run->plan));
    extra[TEST_ROWS] = is_parallel(run->loop)
                           ? LLVMBuildSub(unit->builder, area.bottom, area.top, "")
                           : const_i64(unit, step_height(&run->plan));
    LLVMValueRef call = build_call(unit, test, arguments, count + TEST_PARAMETERS);
    mark_for_inlining(unit, call);
    return call;
}

void run_one_by_one(const struct run *run, struct area area, LLVMValueRef body,
                    struct state carried, bool passes_mask) {
    struct unit *unit = run->unit;
    unsigned count = LLVMCountParams(run->loop->body);
    LLVMValueRef *arguments = scalar_arguments(run, 1);
    for (unsigned i = 0; i < run->loop->carried.count; i++) {
        arguments[run->loop->carried.at[i].parameter] = carried.values[i];
        if (carried.stamps[i])
            arguments[run->loop->carried.at[i].parameter + 1] = carried.stamps[i];
    }
    if (passes_mask) arguments[count] = LLVMConstAllOnes(LLVMTypeOf(LLVMGetLastParam(body)));
    struct counted_loop rows = begin_count(unit, area.top, area.bottom),
                        columns = begin_count(unit, area.left, area.right);
    arguments[BODY_X] = narrow_index_at(run, false, columns.index);
    arguments[BODY_Y] = narrow_index_at(run, true, rows.index);
    mark_for_inlining(unit, build_call(unit, body, arguments, count + passes_mask));
    end_count(unit, columns, 1);
    end_count(unit, rows, 1);
}

struct stepper {
    const struct run *run;
    struct area area;
    /* For whole steps, for the others, and for those that refill their lanes. */
    struct instance whole_body, body, refilling_body;
    struct wide *arguments;
    /* The distances of the step's first column, a variable, and of its first row. */
    LLVMValueRef column, row;
    /* Null, or what whole steps and their test take as BODY_X1. */
    LLVMValueRef given;
    /* Null, or the least that a last step spans: its lanes if it may run columns again, else 0. */
    LLVMValueRef overlap;
};

static void bind_copies(struct stepper *stepper, struct state copies) {
    const struct run *run = stepper->run;
    struct gang gang = run->plan.whole;
    for (unsigned row = 0; row < gang.rows; row++) {
        struct state pointers = copies_at(run->unit, run->loop, copies,
                                          const_i64(run->unit, (int64_t)row * gang.lanes));
        for (unsigned i = 0; i < 2 * run->loop->carried.count; i++) {
            LLVMValueRef pointer = (i % 2 ? pointers.stamps : pointers.values)[i / 2];
            struct wide *wide = &stepper->arguments[run->loop->carried.at[i / 2].parameter + i % 2];
            if (pointer && row == 0)
                wide->rows = new_array(run->unit->arena, struct row, gang.rows);
            if (pointer) wide->rows[row].scalar = pointer;
        }
    }
}

/* `count` is the number of columns that are on. */
static void run_step(struct stepper *stepper, const struct instance *body, struct gang gang,
                     LLVMValueRef column, LLVMValueRef count, bool is_masked) {
    const struct run *run = stepper->run;
    struct unit *unit = run->unit;
    struct row x[MAX_ROWS], y[MAX_ROWS];
    struct mask mask = {0};
    for (unsigned row = 0; row < gang.rows; row++) {
        LLVMValueRef distance = plus(run, stepper->row, row);
        if (is_masked) {
            LLVMValueRef is_on =
                row ? LLVMBuildICmp(unit->builder, LLVMIntULT, distance, stepper->area.bottom, "")
                    : const_bool(unit, true);
            mask.rows[row] = build_prefix_mask(
                unit, LLVMBuildSelect(unit->builder, is_on, count, const_i64(unit, 0), ""),
                gang.lanes);
            distance = LLVMBuildSelect(unit->builder, is_on, distance, stepper->row, "");
        }
        x[row] = (struct row){
            .scalar = index_at(run, false, plus(run, column, (int64_t)row * gang.lanes))};
        y[row] = (struct row){.scalar = narrow_index_at(run, true, distance)};
    }
    stepper->arguments[BODY_X].rows = x;
    stepper->arguments[BODY_Y].rows = y;
    widen_function(run->workshop, body, gang, stepper->arguments, mask);
    write_variable(unit, stepper->column, LLVMBuildNUWAdd(unit->builder, column, count, ""));
}

/* Leaves if the last step's walks were long enough for refilling to pay. */
static void leave_if_impatient(const struct stepper *stepper, struct repetition steps) {
    struct unit *unit = stepper->run->unit;
    LLVMValueRef excess = stepper->body.excess_rounds, zero = const_i64(unit, 0);
    if (!excess) return;
    leave_unless(unit, steps,
                 LLVMBuildICmp(unit->builder, LLVMIntSLE, read_variable(unit, excess), zero, ""));
    write_variable(unit, excess, zero);
}

static LLVMValueRef columns_left(const struct stepper *stepper, LLVMValueRef column) {
    return LLVMBuildNUWSub(stepper->run->unit->builder, stepper->area.right, column, "");
}

static LLVMValueRef step_fails(const struct stepper *stepper, LLVMValueRef test,
                               LLVMValueRef column, LLVMValueRef count) {
    const struct run *run = stepper->run;
    struct area step = {column, LLVMBuildAdd(run->unit->builder, column, count, ""), stepper->row,
                        plus(run, stepper->row, step_height(&run->plan))};
    return build_test(run, test, step, test == run->loop->edge_test ? stepper->given : NULL);
}

/* How many of the next `columns` lie in whole steps away from the edges. That is usually all of
 * them, all but one step, or none, so few tests find it. */
static LLVMValueRef columns_inside(const struct stepper *stepper, LLVMValueRef start,
                                   LLVMValueRef columns) {
    struct unit *unit = stepper->run->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef test = stepper->run->loop->edge_test, zero = const_i64(unit, 0),
                 width = const_i64(unit, step_width(&stepper->run->plan));
    LLVMValueRef span = new_variable(unit, zero);
    struct conditional has_step =
        begin_if(unit, LLVMBuildIsNotNull(builder, columns, ""), EITHER_WAY);
    write_variable(
        unit, span,
        LLVMBuildSelect(builder, step_fails(stepper, test, start, width), zero, columns, ""));
    struct repetition search = begin_loop(unit);
    LLVMValueRef tried = read_variable(unit, span);
    leave_unless(unit, search, LLVMBuildICmp(builder, LLVMIntUGT, tried, width, ""));
    leave_unless(unit, search, step_fails(stepper, test, start, tried));
    LLVMValueRef half = LLVMBuildMul(
        builder, LLVMBuildUDiv(builder, tried, LLVMBuildAdd(builder, width, width, ""), ""), width,
        "");
    write_variable(unit, span,
                   LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, tried, columns, ""),
                                   LLVMBuildSub(builder, tried, width, ""), half, ""));
    end_rolled_loop(unit, search);
    end_if(unit, has_step);
    return read_variable(unit, span);
}

static LLVMValueRef build_row_term(const struct run *run, struct row_term term) {
    return LLVMBuildFreeze(
        run->unit->builder,
        LLVMBuildSExtOrBitCast(run->unit->builder,
                               term.constant ?: argument(run, (unsigned)term.parameter),
                               int_type(run->unit, 64), ""),
        "");
}

static void give_to_interior(struct stepper *stepper, LLVMValueRef value) {
    stepper->arguments[BODY_X1].rows = new_array(stepper->run->unit->arena, struct row, 1);
    stepper->arguments[BODY_X1].rows->scalar = stepper->given = value;
}

/* How many of the next `columns` have one quotient, which it sets for the steps. */
static LLVMValueRef columns_in_flat_row(struct stepper *stepper, LLVMValueRef start,
                                        LLVMValueRef columns) {
    const struct run *run = stepper->run;
    struct unit *unit = run->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(argument(run, BODY_X1));
    LLVMValueRef length = build_row_term(run, run->loop->flat_rows.length);
    LLVMValueRef place = LLVMBuildAdd(builder, index_at(run, false, start),
                                      build_row_term(run, run->loop->flat_rows.offset), "");
    LLVMValueRef highest = const_i64(unit, INT64_MAX >> (64 - LLVMGetIntTypeWidth(type)));
    LLVMValueRef span = new_variable(unit, const_i64(unit, 0)),
                 quotient = new_variable(unit, LLVMConstNull(type));
    /* The whole of the row must fit the type. */
    struct conditional suits =
        begin_if(unit,
                 LLVMBuildAnd(builder,
                              LLVMBuildICmp(builder, LLVMIntSGE, length,
                                            const_i64(unit, step_width(&run->plan)), ""),
                              LLVMBuildICmp(builder, LLVMIntULE, place,
                                            LLVMBuildSub(builder, highest, length, ""), ""),
                              ""),
                 EITHER_WAY);
    write_variable(
        unit, quotient,
        LLVMBuildTruncOrBitCast(builder, LLVMBuildUDiv(builder, place, length, ""), type, ""));
    write_variable(unit, span,
                   LLVMBuildSub(builder, length, LLVMBuildURem(builder, place, length, ""), ""));
    end_if(unit, suits);
    give_to_interior(stepper, read_variable(unit, quotient));
    return build_combine(unit, COMBINE_UNSIGNED_MIN, columns, read_variable(unit, span));
}

static void run_whole_steps(struct stepper *stepper) {
    const struct run *run = stepper->run;
    struct unit *unit = run->unit;
    LLVMValueRef width = const_i64(unit, step_width(&run->plan)),
                 start = read_variable(unit, stepper->column), left = columns_left(stepper, start);
    if (run->loop->flat_rows.exist) left = columns_in_flat_row(stepper, start, left);
    LLVMValueRef columns =
        LLVMBuildNUWSub(unit->builder, left, LLVMBuildURem(unit->builder, left, width, ""), "");
    if (step_height(&run->plan) > 1) {
        LLVMValueRef rows_left =
            LLVMBuildSub(unit->builder, stepper->area.bottom, stepper->row, "");
        columns = LLVMBuildSelect(unit->builder,
                                  LLVMBuildICmp(unit->builder, LLVMIntUGE, rows_left,
                                                const_i64(unit, step_height(&run->plan)), ""),
                                  columns, const_i64(unit, 0), "");
    }
    if (run->loop->edge_test && !run->loop->keeps_to_blocks)
        columns = columns_inside(stepper, start, columns);
    LLVMValueRef end = LLVMBuildNUWAdd(unit->builder, start, columns, "");
    struct repetition steps = begin_loop(unit);
    LLVMValueRef column = read_variable(unit, stepper->column);
    leave_unless(unit, steps, LLVMBuildICmp(unit->builder, LLVMIntULT, column, end, ""));
    if (run->loop->step_test)
        leave_unless(unit, steps,
                     LLVMBuildNot(unit->builder,
                                  step_fails(stepper, run->loop->step_test, column, width), ""));
    if (run->loop->keeps_to_blocks) {
        give_to_interior(stepper, narrow_index_at(run, false, column));
        leave_unless(unit, steps,
                     LLVMBuildNot(unit->builder,
                                  step_fails(stepper, run->loop->edge_test, column, width), ""));
    }
    leave_if_impatient(stepper, steps);
    run_step(stepper, &stepper->whole_body, run->plan.whole, column, width, false);
    end_rolled_loop(unit, steps);
}

/* A step that lay across an edge would have to gather what lies beyond it too, so it ends there. */
static LLVMValueRef stop_at_edge(const struct stepper *stepper, LLVMValueRef column,
                                 LLVMValueRef count) {
    struct unit *unit = stepper->run->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef test = stepper->run->loop->edge_test, one = const_i64(unit, 1),
                 result = new_variable(unit, count);
    LLVMValueRef starts_outside = step_fails(stepper, test, column, one);
    LLVMValueRef ends_outside = step_fails(
        stepper, test, plus(stepper->run, LLVMBuildAdd(builder, column, count, ""), -1), one);
    struct conditional crosses =
        begin_if(unit, LLVMBuildXor(builder, starts_outside, ends_outside, ""), EITHER_WAY);
    write_variable(unit, result, one);
    struct repetition scan = begin_loop(unit);
    LLVMValueRef length = read_variable(unit, result);
    leave_unless(
        unit, scan,
        LLVMBuildICmp(builder, LLVMIntEQ,
                      step_fails(stepper, test, LLVMBuildAdd(builder, column, length, ""), one),
                      starts_outside, ""));
    write_variable(unit, result, plus(stepper->run, length, 1));
    end_rolled_loop(unit, scan);
    end_if(unit, crosses);
    return read_variable(unit, result);
}

static void run_refilling_steps(struct stepper *stepper) {
    /* A body that hands out iterations counts them in 32 bits. */
    enum { MOST_HANDED_OUT = 1 << 30 };
    const struct run *run = stepper->run;
    struct unit *unit = run->unit;
    struct gang gang = run->plan.refilled;
    bool hands_out = run->loop->refill.hands_out_iterations;
    int64_t width = hands_out ? MOST_HANDED_OUT : gang.lanes;
    struct counted_loop steps =
        begin_count(unit, read_variable(unit, stepper->column), stepper->area.right);
    LLVMValueRef count = build_combine(unit, COMBINE_UNSIGNED_MIN,
                                       columns_left(stepper, steps.index), const_i64(unit, width));
    if (hands_out) {
        struct row x = {.scalar = index_at(run, false, steps.index)},
                   y = {.scalar = LLVMBuildTruncOrBitCast(unit->builder, count,
                                                          LLVMTypeOf(argument(run, BODY_Y0)), "")};
        stepper->arguments[BODY_X].rows = &x;
        stepper->arguments[BODY_Y].rows = &y;
        widen_function(run->workshop, &stepper->refilling_body, gang, stepper->arguments,
                       (struct mask){0});
    } else {
        run_step(stepper, &stepper->refilling_body, gang, steps.index, count, true);
    }
    end_count(unit, steps, width);
}

static void prepare_refilling(struct stepper *stepper, struct arena *arena) {
    const struct run *run = stepper->run;
    struct foreach loop = *run->loop;
    loop.body = loop.refill.body;
    stepper->refilling_body =
        (struct instance){loop.body,
                          analyse_body(run->unit, arena, &loop,
                                       run->plan.layout == ROWS_AS_TILE ? ROWS_AS_TILE : ONE_ROW),
                          .fixed_lanes = run->fixed_lanes};
    stepper->body.excess_rounds = new_variable(run->unit, const_i64(run->unit, 0));
    stepper->body.walk = loop.refill.walk;
    stepper->body.patience = loop.refill.patience;
}

static LLVMValueRef allowed_overlap(const struct run *run, struct area area) {
    struct unit *unit = run->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef width = LLVMBuildSub(builder, area.right, area.left, ""),
                 zero = const_i64(unit, 0), overlap = new_variable(unit, zero);
    LLVMValueRef rest = LLVMBuildURem(builder, width, const_i64(unit, run->plan.rest.lanes), "");
    struct conditional has_rest =
        begin_if(unit,
                 LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, rest, ""),
                              LLVMBuildICmp(builder, LLVMIntNE, rest, width, ""), ""),
                 EITHER_WAY);
    write_variable(unit, overlap,
                   LLVMBuildSelect(builder, build_test(run, run->loop->rerun_test, area, NULL),
                                   zero, const_i64(unit, run->plan.rest.lanes), ""));
    end_if(unit, has_rest);
    return read_variable(unit, overlap);
}

/* After a step that fails a test, whole steps are tried again. */
static void run_band(struct stepper *stepper) {
    const struct run *run = stepper->run;
    struct unit *unit = run->unit;
    stepper->column = new_variable(unit, stepper->area.left);
    bool is_tested = run->loop->step_test || run->loop->edge_test;
    if (run->plan.has_whole_steps && !is_tested) run_whole_steps(stepper);
    struct repetition steps = begin_loop(unit);
    if (run->plan.has_whole_steps && is_tested) run_whole_steps(stepper);
    LLVMValueRef column = read_variable(unit, stepper->column);
    leave_unless(unit, steps,
                 LLVMBuildICmp(unit->builder, LLVMIntULT, column, stepper->area.right, ""));
    LLVMValueRef lanes = const_i64(unit, run->plan.rest.lanes);
    if (stepper->overlap)
        column =
            build_combine(unit, COMBINE_UNSIGNED_MIN, column,
                          LLVMBuildSub(unit->builder, stepper->area.right, stepper->overlap, ""));
    LLVMValueRef count =
        build_combine(unit, COMBINE_UNSIGNED_MIN, columns_left(stepper, column), lanes);
    if (run->plan.stops_at_edges) count = stop_at_edge(stepper, column, count);
    if (run->loop->step_test)
        count =
            LLVMBuildSelect(unit->builder, step_fails(stepper, run->loop->step_test, column, count),
                            const_i64(unit, 1), count, "");
    leave_if_impatient(stepper, steps);
    struct conditional is_full = {0};
    if (run->plan.has_full_rest) {
        is_full =
            begin_if(unit, LLVMBuildICmp(unit->builder, LLVMIntEQ, count, lanes, ""), EITHER_WAY);
        run_step(stepper, &stepper->body, run->plan.rest, column, lanes, false);
        begin_else(unit, &is_full);
    }
    run_step(stepper, &stepper->body, run->plan.rest, column, count, true);
    if (is_full.branch) end_if(unit, is_full);
    end_rolled_loop(unit, steps);
    if (run->loop->refill.body) run_refilling_steps(stepper);
}

struct state run_in_lanes(const struct run *run, struct area area) {
    struct unit *unit = run->unit;
    const struct foreach *loop = run->loop;
    struct gang gang = run->plan.whole;
    struct arena scratch = {0};
    unsigned count = LLVMCountParams(loop->body);
    struct stepper stepper = {run, area, .arguments = new_array(&scratch, struct wide, count)};
    stepper.body =
        (struct instance){loop->body, analyse_body(unit, &scratch, loop, run->plan.layout),
                          .fixed_lanes = run->fixed_lanes};
    if (loop->refill.body) prepare_refilling(&stepper, &scratch);
    stepper.whole_body = stepper.body;
    stepper.whole_body.has_rows_in_line = run->plan.layout == ROWS_IN_LINE;
    if (loop->interior_body) {
        stepper.whole_body.function = loop->interior_body;
        stepper.whole_body.shapes = analyse_whole_body(unit, &scratch, loop, run->plan.layout);
    }
    for (unsigned i = 0; i < count; i++) stepper.arguments[i] = run->arguments[i];
    struct state copies = allocate_copies(unit, loop, gang.lanes * gang.rows);
    fill_copies(unit, loop, copies, build_initial_state(unit, loop, cells_of(run)), gang);
    bind_copies(&stepper, copies);
    if (run->plan.overlaps_last_step) stepper.overlap = allowed_overlap(run, area);

    struct counted_loop bands = begin_count(unit, area.top, area.bottom);
    stepper.row = bands.index;
    run_band(&stepper);
    end_count(unit, bands, step_height(&run->plan));
    arena_free(&scratch);
    return merge_lanes(unit, loop, copies, gang);
}

static LLVMValueRef has_iterations(const struct run *run, bool is_y) {
    bool is_signed = run->loop->flags & (is_y ? FOREACH_Y_SIGNED : FOREACH_X_SIGNED);
    return LLVMBuildICmp(run->unit->builder, is_signed ? LLVMIntSLT : LLVMIntULT,
                         argument(run, is_y ? BODY_Y0 : BODY_X0),
                         argument(run, is_y ? BODY_Y1 : BODY_X1), "");
}

static void run_area(const struct run *run, struct area area) {
    const struct foreach *loop = run->loop;
    struct conditional collides = {0};
    if (loop->loop_test && !loop->is_serial)
        collides = begin_if(run->unit, build_test(run, loop->loop_test, area, NULL), UNLIKELY);
    if (loop->loop_test || loop->is_serial)
        run_one_by_one(run, area, loop->serial_body, cells_of(run), false);
    if (loop->is_serial) return;
    if (collides.branch) begin_else(run->unit, &collides);
    commit_state(run->unit, loop, cells_of(run), argument(run, BODY_X0),
                 (is_parallel(loop) ? run_in_threads : run_in_lanes)(run, area));
    if (collides.branch) end_if(run->unit, collides);
}

void widen_foreach(struct widener *w, const struct foreach *loop) {
    struct unit *unit = w->unit;
    unsigned count = LLVMCountParams(loop->body);
    struct run run = {w->workshop, unit, loop,
                      .arguments = new_array(w->arena, struct wide, count)};
    for (unsigned i = 0; i < count; i++) run.arguments[i] = wide_of(w, operand(loop->call, i));
    bool sees_gang = loop_observes_lanes(loop) && w->instance->fixed_lanes;
    run.fixed_lanes = sees_gang || w->instance->fixes_all_loops ? w->instance->fixed_lanes : 0;
    run.fixes_all_loops = w->instance->fixes_all_loops;
    run.plan = plan_foreach(unit, loop, run.fixed_lanes);
    if (unit->error_count) return;

    explain_foreach(unit, loop, &run.plan);
    struct conditional has_work = begin_if(
        unit,
        LLVMBuildAnd(unit->builder, has_iterations(&run, false), has_iterations(&run, true), ""),
        LIKELY);
    LLVMValueRef zero = const_i64(unit, 0);
    LLVMValueRef width =
        build_extent(unit, loop->flags, false, argument(&run, BODY_X0), argument(&run, BODY_X1));
    run_area(&run, (struct area){zero, width, zero,
                                 build_extent(unit, loop->flags, true, argument(&run, BODY_Y0),
                                              argument(&run, BODY_Y1))});
    end_if(unit, has_work);
}

/* The steps that make an outlined body ready for lanes. */
#include "loops/chain.h"
#include "normalise/normalise.h"
#include "support/edit.h"

#include <string.h>

struct shapes *analyse_body(struct unit *unit, struct arena *arena, const struct foreach *loop,
                            enum layout layout) {
    bool has_rows = layout != ONE_ROW;
    unsigned count = LLVMCountParams(loop->body);
    struct parameter *parameters = new_array(arena, struct parameter, count);
    for (unsigned i = 0; i < count; i++) {
        parameters[i] = loop->parameters[i];
        parameters[i].shape.differs_by_row &= has_rows;
    }
    parameters[BODY_X].shape.differs_by_row = layout == ROWS_IN_LINE;
    parameters[BODY_Y].shape.differs_by_row = layout == ROWS_AS_TILE && is_2d(loop);
    return analyse_shapes(unit, arena, loop->body,
                          (struct gang_context){.parameters = parameters,
                                                .lanes_are_iterations = true,
                                                .has_rows = has_rows});
}

struct shapes *analyse_whole_body(struct unit *unit, struct arena *arena,
                                  const struct foreach *loop, enum layout layout) {
    struct foreach whole = *loop;
    if (loop->interior_body) whole.body = loop->interior_body;
    return analyse_body(unit, arena, &whole, layout);
}

static struct parameter per_lane_cell(const struct unit *unit, LLVMTypeRef type) {
    return (struct parameter){
        {SHAPE_LINEAR, true, 0, (int64_t)LLVMABISizeOfType(unit->layout, type)},
        PARAMETER_PER_LANE_LOCAL};
}

static void describe_carried(const struct unit *unit, struct foreach *loop) {
    for_each (carried, loop->carried) {
        struct parameter *cell = &loop->parameters[carried->parameter];
        enum parameter_role role =
            carried->kind == CARRIED_PER_STEP ? PARAMETER_UNIFORM_LOCAL : PARAMETER_RUNNING_SUM;
        cell[0] = has_copy_per_lane(carried) ? per_lane_cell(unit, carried->type)
                                             : (struct parameter){{.kind = SHAPE_UNIFORM}, role};
        if (carried->has_stamp) cell[1] = per_lane_cell(unit, loop->stamp_type);
    }
}

static void describe_parameters(struct unit *unit, struct foreach *loop,
                                const struct shapes *outer) {
    unsigned count = LLVMCountParams(loop->body);
    loop->parameters = new_array(unit->arena, struct parameter, count);
    loop->is_outer_array = new_array(unit->arena, bool, count);
    loop->is_copied = new_array(unit->arena, bool, count);
    for (unsigned i = 0; i < count; i++) {
        const struct local *local = local_at(outer, operand(loop->call, i));
        loop->parameters[i].shape = shape_of(outer, operand(loop->call, i));
        if (local && local->is_per_lane) loop->parameters[i].role = PARAMETER_PER_LANE_LOCAL;
        if (local && local->is_declared_uniform && loop_observes_lanes(loop))
            loop->parameters[i].role = PARAMETER_UNIFORM_LOCAL;
    }
    int64_t low;
    bool is_signed = loop->flags & FOREACH_X_SIGNED,
         is_positive = is_const_int(operand(loop->call, BODY_X0), &low) && low >= 0;
    unsigned exact = is_signed ? EXACT_SIGNED | (is_positive ? EXACT_UNSIGNED : 0) : EXACT_UNSIGNED;
    loop->parameters[BODY_X].shape = (struct shape){SHAPE_LINEAR, false, exact, 1};
}

static bool takes_varying_value(const struct foreach *loop, const struct shapes *outer) {
    for (unsigned i = 0; i < LLVMCountParams(loop->body); i++)
        if (!is_uniform(shape_of(outer, operand(loop->call, i)))) return true;
    return false;
}

/* Every value that such a local takes has passed a mark with its name. */
static bool is_declared_uniform(struct arena *arena, const struct foreach *loop,
                                const struct carried *carried) {
    struct chain chain = find_chain(arena, body_parameter(loop, carried->parameter));
    value_list sources[] = {chain.operations, chain.assigned};
    for (unsigned i = 0; carried->name && i < COUNT_OF(sources); i++)
        for_each (value, sources[i])
            if (builtin_of(*value) == BUILTIN_UNIFORM_WRITE &&
                strcmp(variable_named_by(*value), carried->name) == 0)
                return true;
    return false;
}

static bool check_uniform(struct unit *unit, struct foreach *loop) {
    for_each (carried, loop->carried)
        if (is_declared_uniform(unit->arena, loop, carried)) carried->kind = CARRIED_PER_STEP;
    describe_carried(unit, loop);
    struct arena scratch = {0};
    bool is_valid = check_uniform_variables(analyse_body(unit, &scratch, loop, ROWS_AS_TILE));
    arena_free(&scratch);
    /* Where no lane is observed there are no steps either, and C's meaning holds. */
    for_each (carried, loop->carried)
        if (!loop_observes_lanes(loop)) carried->kind = CARRIED_LAST;
    return is_valid;
}

static void check_carried_start(struct unit *unit, const struct foreach *loop,
                                const struct shapes *outer) {
    for_each (carried, loop->carried) {
        const char *name = carried->name ? carried->name : "a local";
        if (!is_uniform(shape_of(outer, operand(loop->call, carried->parameter))))
            report_error(unit, loop->call,
                         "'%s' differs between lanes before this foreach, which changes it; "
                         "declare it __varying",
                         name);
        else if (carried->kind == CARRIED_PER_STEP && is_parallel(loop))
            report_error(unit, loop->call,
                         "threads cannot share the __uniform local '%s'; use 'foreach' here, or "
                         "make it a reduction",
                         name);
    }
}

static void run_steps(struct unit *unit, struct foreach *loop, const struct shapes *outer) {
    loop->builtins = builtins_reached(unit->arena, loop->body);
    loop->leaves_lanes_to_inner = is_parallel(loop) && loop->builtins & only(BUILTIN_FOREACH);
    if (takes_varying_value(loop, outer)) {
        if (is_parallel(loop))
            report_error(
                unit, loop->call,
                "threads cannot share values that differ between lanes; use 'foreach' here");
        loop->builtins |= only(BUILTIN_VARYING_LOCAL);
    }
    loop->can_tile = is_2d(loop) && !(loop->builtins & lane_observers() & ~only(BUILTIN_ANY));
    loop->serial_body = clone_function(unit, loop->body, NULL);
    remove_string_attribute(loop->serial_body, "lockstep-body");
    if (!loop->leaves_lanes_to_inner) serialise_foreach_loops(unit, loop->body);
    tidy_function(unit, loop->body);
    describe_parameters(unit, loop, outer);

    for_each (carried, loop->carried) carried->kind = CARRIED_LAST;
    /* A body that leaves the lanes to its loops is checked later, as an __spmd function is. */
    if (!loop->leaves_lanes_to_inner && !check_uniform(unit, loop)) return;
    if (!loop->leaves_lanes_to_inner &&
        loop->builtins & (only(BUILTIN_UNIFORM_WRITE) | only(BUILTIN_UNIFORM_READ))) {
        drop_uniform_marks(loop->body);
        tidy_function(unit, loop->body);
    }
    cancel_quotients(unit, loop);
    write_shifts_as_strides(unit, loop);
    check_carried_start(unit, loop, outer);
    close_tests_of_carried(unit, loop);
    if (!unit->error_count) classify_carried(unit, loop);
    if (unit->error_count || loop->is_serial) return;
    add_stamps(unit, loop);
    describe_carried(unit, loop);

    bool has_copies = privatise_arrays(unit, loop, outer) && expand_copies(unit, loop->body);
    rewrite_running_sums(unit, loop);
    if (unit->error_count || loop->is_serial) return;
    if (has_copies || loop->carried.count) tidy_function(unit, loop->body);
    if (is_parallel(loop)) {
        close_tests_of_memory(unit, loop);
        restore_products_in_memory(unit, loop);
    }
    struct arena scratch = {0};
    const struct shapes *shapes =
        join_stores(analyse_body(unit, &scratch, loop, ONE_ROW), loop, false);
    if (may_have_blocks(shapes, loop))
        loop->unordered_body = clone_function(unit, loop->body, NULL);
    if (order_shared_memory(shapes, loop)) run_function_passes(unit, loop->body, "sroa,adce,lcssa");
    arena_free(&scratch);
}

void prepare_foreach(struct unit *unit, struct foreach *loop, const struct shapes *outer) {
    run_steps(unit, loop, outer);
    if (!unit->error_count && loop->is_serial && loop_observes_lanes(loop))
        report_error(
            unit, loop->call,
            "this foreach observes lanes, but what its iterations share makes them run one "
            "after another; split it in two, or use ls_scan_add for a running sum");
}

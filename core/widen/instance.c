/* Make a copy of a function ready for the shapes that it is called with. */
#include "check/check.h"
#include "normalise/normalise.h"
#include "support/edit.h"
#include "widen/widen.h"

/* Lanes that do not all reach a foreach, or disagree on its bounds, each run it for themselves. */
static bool is_plain_loop(const struct shapes *shapes, const struct foreach *loop) {
    for (unsigned bound = BODY_X0; bound <= BODY_Y1; bound++)
        if (!is_uniform(shape_of(shapes, operand(loop->call, bound)))) return true;
    return !has_entry_lanes(shapes, node_of(shapes->cfg, loop->call));
}

typedef ARRAY_OF(struct foreach *) foreach_list;

/* Outlines the loops in a copy of `source`. If one turns out to be a plain loop, that is changed in
 * `source`, and the result is null: what the loop computes may then vary, and so decide others. */
static LLVMValueRef try_outlining(struct unit *unit, LLVMValueRef source,
                                  struct gang_context context, foreach_list *loops) {
    struct arena scratch = {0};
    struct map copies = {.arena = &scratch};
    value_list markers = outermost_foreach_markers(unit, source);
    LLVMValueRef function = markers.count ? clone_function(unit, source, &copies) : source;
    loops->count = 0;
    for_each (marker, markers)
        push(unit->arena, *loops, outline_foreach(unit, map_get(&copies, *marker)));
    if (markers.count) {
        run_function_passes(unit, function, "lcssa");
        const struct shapes *shapes = analyse_shapes(unit, &scratch, function, context);
        for (unsigned i = 0; i < markers.count; i++) {
            if (!is_plain_loop(shapes, loops->at[i])) continue;
            serialise_foreach(unit, markers.at[i]);
            function = NULL;
        }
    }
    arena_free(&scratch);
    return function;
}

static bool has_varying_value(const struct shapes *shapes) {
    for_each_instruction (inst, shapes->cfg->function)
        if (!is_uniform(shape_of(shapes, inst))) return true;
    return shapes->context.lanes_are_iterations || shapes->context.is_masked;
}

static void gather_stores(struct unit *unit, const struct foreach *loop, LLVMValueRef body) {
    if (!body || loop->is_serial || loop->leaves_lanes_to_inner || !may_have_stores_to_sink(body))
        return;
    struct arena scratch = {0};
    struct foreach version = *loop;
    version.body = body;
    const struct shapes *shapes = analyse_body(unit, &scratch, &version, ONE_ROW);
    sink_stores(shapes, !loop_observes_lanes(loop) && !loop->lanes_meet_in_inner_loops);
    if (loop->has_free_order && !loop->refill.body) join_stores(shapes, &version, true);
    arena_free(&scratch);
}

bool prepare_instance(struct unit *unit, LLVMValueRef function, struct gang_context context,
                      struct instance *instance) {
    LLVMValueRef source = clone_function(unit, function, NULL);
    remove_string_attribute(source, "lockstep-body");
    if (context.lanes_are_iterations || context.is_masked) serialise_foreach_loops(unit, source);
    foreach_list loops = {0};
    do tidy_function(unit, source);
    while (!(instance->function = try_outlining(unit, source, context, &loops)));

    instance->shapes = analyse_shapes(unit, unit->arena, instance->function, context);
    instance->loops = (struct map){.arena = unit->arena};
    if (!check_uniform_variables(instance->shapes)) return false;
    for_each (loop, loops) {
        prepare_foreach(unit, *loop, instance->shapes);
        if (unit->error_count) return false;
        watch_foreach(unit, *loop, instance->shapes);
        optimise_inner_loops(unit, *loop);
        if (!(*loop)->is_serial) mark_summands(unit, *loop);
        if (!add_refilling_body(unit, *loop)) {
            specialise_interior(unit, *loop);
            unroll_row_walks(unit, *loop);
        }
        narrow_arithmetic(unit, *loop);
        gather_stores(unit, *loop, (*loop)->body);
        gather_stores(unit, *loop, (*loop)->interior_body);
        split_chosen_loads(unit, *loop);
        map_set(&instance->loops, (*loop)->call, *loop);
    }
    if (unit->error_count) return false;
    if (!has_varying_value(instance->shapes)) return true;
    drop_uniform_marks(instance->function);
    instance->shapes = analyse_shapes(unit, unit->arena, instance->function, context);
    if (order_shared_memory(instance->shapes, NULL) && !unit->error_count) {
        run_function_passes(unit, instance->function, "lcssa");
        instance->shapes = analyse_shapes(unit, unit->arena, instance->function, context);
    }
    sink_stores(instance->shapes, false);
    return !unit->error_count;
}

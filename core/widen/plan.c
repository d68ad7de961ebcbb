/* One register's worth of lanes leaves the processor waiting for each result, so a gang takes
 * several: as many as hide that wait before the registers run out. They go into rows where rows
 * share work or lanes diverge, since a square's lanes are more alike than a line's. */
#include "widen/plan.h"

#include <limits.h>

enum {
    USUAL_REGISTERS = 4,
    /* Code grows with the size of the body times the registers. */
    LARGEST_CODE = 6000,
    /* The lanes' locals should stay in the first-level cache. */
    CACHED_FRAME_BYTES = 24 << 10,
    /* A gang that sees votes of 64 bits cannot be larger. */
    LARGEST_OBSERVING_GANG = 64,
    BLOCKED_ROWS = 6,
    CHEAP_BODY = 60,
    USUAL_GROUP_SIDE = 16,
};

unsigned visible_gang_size(const struct unit *unit) {
    return MAX(unit->isa->register_bytes / 4, 8);
}

bool check_frame(const struct shapes *shapes, unsigned lanes, LLVMValueRef blamed) {
    uint64_t bytes = private_bytes(shapes);
    if (lanes == 1 || bytes * lanes <= LARGEST_FIXED_FRAME_BYTES) return true;
    report_error(
        shapes->unit, blamed,
        "the locals take %llu bytes in each of %u lanes, and a gang may use at most %d bytes of "
        "stack; ask for a smaller gang with __spmd_gang, or move the arrays to the heap",
        (unsigned long long)bytes, lanes, LARGEST_FIXED_FRAME_BYTES);
    return false;
}

static unsigned power_of_two_up_to(unsigned limit) {
    return 1u << (31 - __builtin_clz(MAX(limit, 1)));
}

/* The lanes in one register of the elements that matter most. */
static unsigned lanes_in_register(const struct unit *unit, const struct profile *profile) {
    return unit->isa->register_bytes /
           (2 * profile->in_64_bits > profile->weighted && !profile->hot.mostly_gathers ? 8 : 4);
}

static bool runs_mostly_per_lane(const struct profile *profile) {
    return 2 * profile->per_lane > profile->weighted;
}

/* How many registers each value takes, and why. */
struct breadth {
    unsigned registers;
    const char *reason;
};

static struct breadth wanted_breadth(const struct unit *unit, const struct profile *profile,
                                     unsigned lanes) {
    const struct hot_loop *hot = &profile->hot;
    if (profile->has_variant_call || profile->has_dynamic_locals)
        return (struct breadth){1, "to keep the stack small"};
    /* A loop over the active lanes ends in a misprediction, so there should be few of them. */
    if (runs_mostly_per_lane(profile))
        return (struct breadth){profile->size < 2L * CHEAP_BODY && !hot->exists ? 64 / lanes : 1,
                                "since most of the work is done lane by lane"};
    if (hot->chases_memory)
        return (struct breadth){MAX_LANES / lanes, "to overlap many dependent loads"};
    if (hot->mostly_gathers) return (struct breadth){1, "since gathers set the pace"};
    if (!hot->exists && profile->most_live > unit->isa->register_count)
        return (struct breadth){1, "since its values fill the registers already"};
    if (!hot->exists && profile->carried * USUAL_REGISTERS > unit->isa->register_count * 3 / 4)
        return (struct breadth){MAX(unit->isa->register_count * 3 / 4 / profile->carried, 1),
                                "as many as its reductions have registers for"};
    if (hot->divides) return (struct breadth){2, "since division sets the pace"};
    if (profile->has_window) return (struct breadth){3, "to overlap the tests of its gathers"};
    if (profile->has_compression)
        return (struct breadth){2 * USUAL_REGISTERS, "to pack many elements at once"};
    if (hot->state == 1 && profile->size < CHEAP_BODY && !profile->has_edges)
        return (struct breadth){2 * USUAL_REGISTERS, "to keep many sums in flight"};
    if (hot->state * USUAL_REGISTERS > unit->isa->register_count)
        return (struct breadth){MAX(unit->isa->register_count / hot->state, 2),
                                "as many as its inner loop has registers for"};
    return (struct breadth){USUAL_REGISTERS, "to hide the latency of its arithmetic"};
}

static struct breadth choose_breadth(const struct unit *unit, const struct profile *profile,
                                     unsigned lanes) {
    struct breadth breadth = wanted_breadth(unit, profile, lanes);
    while (breadth.registers > 1 && breadth.registers * profile->size > LARGEST_CODE)
        breadth = (struct breadth){breadth.registers / 2, "since its body is long"};
    while (breadth.registers > 1 &&
           profile->private_bytes * lanes * breadth.registers > CACHED_FRAME_BYTES)
        breadth = (struct breadth){breadth.registers / 2, "since its local arrays are large"};
    return breadth;
}

/* Each vector that is loaded serves every row, and each scalar a whole row. Three quarters of the
 * registers hold the sums. */
static struct gang block_registers(const struct unit *unit, const struct profile *profile,
                                   unsigned lanes) {
    unsigned sums = MAX(unit->isa->register_count * 3 / 4 / MAX(profile->hot.state, 1), 2);
    unsigned across = power_of_two_up_to(sums / BLOCKED_ROWS);
    return (struct gang){lanes * across, MIN(sums / across, BLOCKED_ROWS)};
}

/* Lane built-ins other than votes and reductions need all the lanes in one vector. */
static bool needs_one_row(struct unit *unit, const struct foreach *loop) {
    return loop_observes_lanes(loop) ||
           builtins_reached(unit->arena, loop->body) & lane_observers() & ~only(BUILTIN_REDUCE);
}

/* Narrow elements should fill a register, unless a long body does little with them, or they make
 * masks for wider ones. Bytes that are pulled apart do so as 16-bit values. */
static unsigned lanes_for_narrow_work(const struct unit *unit, const struct profile *profile) {
    unsigned bytes = 2 * profile->in_8_bits > profile->weighted    ? 1
                     : 3 * profile->in_16_bits > profile->weighted ? 2
                                                                   : UINT_MAX;
    if (profile->narrowest_bytes && profile->size < CHEAP_BODY &&
        !(profile->has_word_access && profile->under_condition))
        bytes = MIN(bytes, profile->narrowest_bytes);
    bool takes_bytes_apart =
        profile->has_strided_load || (profile->has_strided_access && profile->has_words);
    return unit->isa->register_bytes / MAX(bytes, 1u + takes_bytes_apart);
}

static struct plan choose_whole_gang(struct unit *unit, const struct foreach *loop,
                                     const struct profile *profile, unsigned lanes,
                                     unsigned registers) {
    bool can_tile = loop->can_tile && registers > 1 && !runs_mostly_per_lane(profile) &&
                    profile->table_lanes <= lanes && profile->record_lanes <= lanes &&
                    !profile->hot.chases_memory;
    bool diverges = profile->has_divergent_loop || loop->builtins & only(BUILTIN_ANY);
    if (can_tile && !diverges && profile->hot.loads_columns && profile->hot.loads_rows &&
        profile->size < CHEAP_BODY)
        return (struct plan){block_registers(unit, profile, lanes), .layout = ROWS_AS_TILE,
                             .reason = "so that each load serves a row or a column"};
    if (can_tile && (diverges || 2 * profile->under_condition > profile->weighted ||
                     4 * profile->shared_by_rows > profile->weighted))
        return (struct plan){{lanes, MIN(registers, MAX_ROWS)}, .layout = ROWS_AS_TILE};

    unsigned row = MAX(lanes, MAX(profile->table_lanes, profile->record_lanes));
    if (registers > 1) row = MAX(row, lanes_for_narrow_work(unit, profile));
    unsigned rows = MAX(registers * lanes / row, 1);
    /* A refilled gang is one row, and a register too many costs it less than one too few. */
    if (loop->refill.body) rows = power_of_two_up_to(rows + (rows == 3));
    if (rows > 1 && rows <= MAX_ROWS && !needs_one_row(unit, loop) && !profile->hot.chases_memory &&
        !runs_mostly_per_lane(profile))
        return (struct plan){{row, rows}, .layout = ROWS_IN_LINE};
    return (struct plan){{MIN(row * power_of_two_up_to(rows),
                              loop_observes_lanes(loop) ? LARGEST_OBSERVING_GANG : MAX_LANES),
                          1},
                         .layout = ONE_ROW};
}

/* Any other gang would leave much of a square group to masked steps. */
static void fit_to_group(struct plan *plan) {
    plan->whole.rows = power_of_two_up_to(plan->whole.rows);
    plan->whole.lanes = MIN(plan->whole.lanes, USUAL_GROUP_SIDE);
    while (step_width(plan) > USUAL_GROUP_SIDE) plan->whole.rows /= 2;
    if (plan->whole.rows == 1) plan->layout = ONE_ROW;
}

static struct plan plan_freely(struct unit *unit, const struct foreach *loop,
                               const struct profile *profile) {
    unsigned lanes = lanes_in_register(unit, profile);
    struct breadth breadth = loop->keeps_to_blocks
                                 ? (struct breadth){1, "so that a step fits in a short block"}
                                 : choose_breadth(unit, profile, lanes);
    struct plan plan = choose_whole_gang(unit, loop, profile, lanes, breadth.registers);
    if (!plan.reason) plan.reason = breadth.reason;
    if (loop->flags & FOREACH_SQUARE_GROUP) fit_to_group(&plan);
    while (plan.whole.lanes > 1 &&
           profile->private_bytes * plan.whole.lanes * plan.whole.rows > LARGEST_FRAME_BYTES)
        plan.whole.lanes /= 2;
    unsigned least = MAX(lanes, MAX(profile->table_lanes, profile->record_lanes / 2));
    if (profile->narrowest_bytes && profile->size < CHEAP_BODY)
        least = MAX(least, unit->isa->register_bytes / 2 / profile->narrowest_bytes);
    plan.rest =
        (struct gang){loop_observes_lanes(loop) ? plan.whole.lanes : MIN(least, plan.whole.lanes),
                      step_height(&plan)};
    return plan;
}

/* Masks slow AVX2 down only for narrow elements and for records. */
static void plan_last_steps(const struct unit *unit, const struct foreach *loop,
                            const struct profile *profile, struct plan *plan) {
    bool is_narrow = profile->narrowest_bytes && profile->narrowest_bytes < 4;
    /* Short blocks leave all the work to these steps. */
    plan->has_full_rest = loop->keeps_to_blocks;
    if (plan->has_full_rest || unit->isa->has_mask_registers || loop->refill.body ||
        plan->stops_at_edges || plan->rest.lanes == 1 ||
        (unit->isa->has_masked_memory && !profile->has_strided_access && !is_narrow))
        return;
    plan->overlaps_last_step = loop->rerun_test;
    plan->has_full_rest = (is_narrow || profile->has_strided_access) && step_height(plan) == 1 &&
                          (loop->rerun_test || step_width(plan) > plan->rest.lanes) &&
                          !profile->hot.exists && profile->size <= 4 * CHEAP_BODY;
}

struct plan plan_foreach(struct unit *unit, const struct foreach *loop, unsigned fixed_lanes) {
    struct arena scratch = {0};
    struct plan plan = {.whole = {1, 1}};
    if (!loop->is_serial && !loop->leaves_lanes_to_inner) {
        const struct shapes *shapes = analyse_whole_body(
            unit, &scratch, loop, loop->can_tile && !fixed_lanes ? ROWS_AS_TILE : ONE_ROW);
        struct profile profile = profile_body(shapes);
        /* A tile gains nothing from a condition on which whole rows agree. */
        if (shapes->context.has_rows && profile.under_condition)
            profile.under_condition =
                profile_body(analyse_whole_body(unit, &scratch, loop, ONE_ROW)).under_condition;
        profile.has_edges = loop->edge_test && is_2d(loop);
        for_each (carried, loop->carried) profile.carried += has_copy_per_lane(carried);
        plan = fixed_lanes ? (struct plan){.whole = {fixed_lanes, 1},
                                           .rest = {fixed_lanes, 1},
                                           .reason = "since the source sets or sees the size"}
                           : plan_freely(unit, loop, &profile);
        check_frame(shapes, plan.whole.lanes, loop->call);
        /* Where most of the code is masked anyway, a second copy would gain nothing. */
        bool is_mostly_masked =
            profile.has_divergent_loop || profile.has_variant_call || profile.size > 4 * CHEAP_BODY;
        plan.stops_at_edges =
            loop->edge_test && !loop->keeps_to_blocks && step_height(&plan) == 1 &&
            profile_body(analyse_body(unit, &scratch, loop, ONE_ROW)).has_clamped_access;
        plan.has_whole_steps = loop->edge_test || step_width(&plan) > plan.rest.lanes ||
                               !is_mostly_masked ||
                               (profile.hot.loads_columns && profile.size < LARGEST_CODE);
        plan_last_steps(unit, loop, &profile, &plan);
        plan.cost = profile.weighted;
        plan.refilled = plan.layout == ROWS_AS_TILE
                            ? plan.whole
                            : (struct gang){MIN(step_width(&plan), LARGEST_OBSERVING_GANG), 1};
    }
    arena_free(&scratch);
    return plan;
}

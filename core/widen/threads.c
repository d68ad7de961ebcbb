/* A parallel_foreach is cut into tasks by its size alone, and their results are merged in order.
 * So it gives the same bits whatever the number of threads. */
#include "support/edit.h"
#include "widen/steps.h"

/* A task should cost at least this much, or handing it out costs more than it does. */
enum { MOST_TASKS = 256, LEAST_TASK_COST = 4000 };

/* The values that pass from the caller to the tasks, in a struct on the caller's stack. */
struct handover {
    ARRAY_OF(LLVMValueRef *) places;
    LLVMTypeRef type;
};

struct tiling {
    struct area area;
    /* The size of a task, and the tasks in each band of rows. */
    LLVMValueRef width, height, across;
};

static LLVMValueRef divide_up(struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef one = const_i64(unit, 1);
    return LLVMBuildAdd(
        unit->builder, LLVMBuildUDiv(unit->builder, LLVMBuildSub(unit->builder, a, one, ""), b, ""),
        one, "");
}

/* The least multiple of `grain` that cuts `length` into at most `most` pieces. */
static LLVMValueRef piece_length(struct unit *unit, LLVMValueRef length, LLVMValueRef grain,
                                 LLVMValueRef most) {
    return LLVMBuildMul(unit->builder, divide_up(unit, divide_up(unit, length, grain), most), grain,
                        "");
}

static struct tiling cut_into_tasks(const struct run *run, struct area area, LLVMValueRef *count) {
    struct unit *unit = run->unit;
    unsigned width = step_width(&run->plan), height = step_height(&run->plan);
    LLVMValueRef least_width = const_i64(
        unit,
        (int64_t)(width * (1 + LEAST_TASK_COST / (1 + run->plan.cost * run->plan.whole.rows))));
    if (run->loop->leaves_lanes_to_inner) least_width = const_i64(unit, 1);
    LLVMValueRef least_height = LLVMBuildMul(
        unit->builder, divide_up(unit, least_width, area.right), const_i64(unit, height), "");
    struct tiling tiling = {
        .area = area,
        .height = piece_length(unit, area.bottom, least_height, const_i64(unit, MOST_TASKS))};
    LLVMValueRef bands = divide_up(unit, area.bottom, tiling.height);
    tiling.width =
        piece_length(unit, area.right, least_width,
                     LLVMBuildUDiv(unit->builder, const_i64(unit, MOST_TASKS), bands, ""));
    tiling.across = divide_up(unit, area.right, tiling.width);
    *count = LLVMBuildMul(unit->builder, bands, tiling.across, "");
    return tiling;
}

static struct area area_of_task(struct unit *unit, const struct tiling *tiling, LLVMValueRef task) {
    LLVMBuilderRef builder = unit->builder;
    struct area area = {
        .left = LLVMBuildMul(builder, LLVMBuildURem(builder, task, tiling->across, ""),
                             tiling->width, ""),
        .top = LLVMBuildMul(builder, LLVMBuildUDiv(builder, task, tiling->across, ""),
                            tiling->height, "")};
    area.right =
        LLVMBuildAdd(builder, area.left,
                     build_combine(unit, COMBINE_UNSIGNED_MIN, tiling->width,
                                   LLVMBuildSub(builder, tiling->area.right, area.left, "")),
                     "");
    area.bottom =
        LLVMBuildAdd(builder, area.top,
                     build_combine(unit, COMBINE_UNSIGNED_MIN, tiling->height,
                                   LLVMBuildSub(builder, tiling->area.bottom, area.top, "")),
                     "");
    return area;
}

static void hand_over(struct unit *unit, struct handover *handover, LLVMValueRef *place) {
    if (*place && !LLVMIsConstant(*place)) push(unit->arena, handover->places, place);
}

static LLVMValueRef pack(struct unit *unit, struct handover *handover) {
    LLVMTypeRef *fields = new_array(unit->arena, LLVMTypeRef, handover->places.count);
    for (unsigned i = 0; i < handover->places.count; i++)
        fields[i] = LLVMTypeOf(*handover->places.at[i]);
    handover->type = LLVMStructTypeInContext(unit->context, fields, handover->places.count, false);
    LLVMValueRef context = build_local(unit, handover->type, "context");
    for (unsigned i = 0; i < handover->places.count; i++)
        LLVMBuildStore(unit->builder, *handover->places.at[i],
                       LLVMBuildStructGEP2(unit->builder, handover->type, context, i, ""));
    return context;
}

static void unpack(struct unit *unit, const struct handover *handover, LLVMValueRef context) {
    for (unsigned i = 0; i < handover->places.count; i++)
        *handover->places.at[i] =
            LLVMBuildLoad2(unit->builder, LLVMTypeOf(*handover->places.at[i]),
                           LLVMBuildStructGEP2(unit->builder, handover->type, context, i, ""), "");
}

static struct state run_inner_loops(const struct run *run, struct area area) {
    struct unit *unit = run->unit;
    struct state own = allocate_copies(unit, run->loop, 1);
    store_state(unit, run->loop, own, build_initial_state(unit, run->loop, cells_of(run)));
    struct instance outer = {.fixed_lanes = run->fixed_lanes,
                             .fixes_all_loops = run->fixes_all_loops};
    run_one_by_one(run, area,
                   variant_of(run->workshop, run->loop->body, (struct gang_context){0},
                              MAX(run->fixed_lanes, 1), &outer),
                   own, true);
    return merge_copies(unit, run->loop, own, const_i64(unit, 1));
}

static LLVMValueRef build_task(const struct run *run, const struct handover *handover,
                               const struct tiling *tiling, struct state results) {
    struct unit *unit = run->unit;
    LLVMBasicBlockRef caller = LLVMGetInsertBlock(unit->builder);
    LLVMTypeRef type = LLVMFunctionType(
        void_type(unit), TYPES(pointer_type(unit), int_type(unit, 32), int_type(unit, 32)), false);
    LLVMValueRef task = add_function_like(unit, LLVMGetBasicBlockParent(caller), "task", type);
    build_at_end(unit, append_block(unit, task, ""));
    unpack(unit, handover, LLVMGetParam(task, 0));
    LLVMValueRef number =
        LLVMBuildZExt(unit->builder, LLVMGetParam(task, 1), int_type(unit, 64), "");
    struct state result = (run->loop->leaves_lanes_to_inner ? run_inner_loops : run_in_lanes)(
        run, area_of_task(unit, tiling, number));
    store_state(unit, run->loop, copies_at(unit, run->loop, results, number), result);
    LLVMBuildRetVoid(unit->builder);
    build_at_end(unit, caller);
    return task;
}

struct state run_in_threads(const struct run *run, struct area area) {
    struct unit *unit = run->unit;
    const struct foreach *loop = run->loop;
    LLVMValueRef count;
    struct tiling tiling = cut_into_tasks(run, area, &count);
    struct state results = allocate_copies(unit, loop, MOST_TASKS),
                 task_results = copies_at(unit, loop, results, const_i64(unit, 0));

    struct run inside = *run;
    struct handover handover = {0};
    inside.arguments = new_array(unit->arena, struct wide, LLVMCountParams(loop->body));
    for (unsigned i = 0; i < LLVMCountParams(loop->body); i++) {
        inside.arguments[i] = uniform_wide(unit->arena, run->arguments[i].rows->scalar);
        hand_over(unit, &handover, &inside.arguments[i].rows->scalar);
    }
    for (unsigned i = 0; i < loop->carried.count; i++) {
        hand_over(unit, &handover, &task_results.values[i]);
        hand_over(unit, &handover, &task_results.stamps[i]);
    }
    LLVMValueRef *sizes[] = {&tiling.area.right, &tiling.area.bottom, &tiling.width, &tiling.height,
                             &tiling.across};
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) hand_over(unit, &handover, sizes[i]);

    LLVMValueRef context = pack(unit, &handover),
                 task = build_task(&inside, &handover, &tiling, task_results);
    build_named_call(
        unit, "__lockstep_parallel_for", void_type(unit),
        VALUES(task, context, LLVMBuildTrunc(unit->builder, count, int_type(unit, 32), "")));
    return merge_copies(unit, loop, results, count);
}

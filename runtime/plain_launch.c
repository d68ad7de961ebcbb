/* Launches from code that was built without the plugin: the macro calls the kernel once for each
 * work-item. If the kernel turns out to have been built with it, its first call does everything. */
#include "images.h"
#include "launch.h"

#include <stdlib.h>

static void end_with(struct launch *launch, ls_status status) {
    launch->phase = LAUNCH_ENDED;
    launch->status = status;
}

static bool is_on_cpu(const struct launch *launch) { return launch->device->kind == &lsi_cpu; }

static void start_loop(struct launch *launch) {
    if (!lsi_check_grid(launch, 0)) return;
    for (int d = 0; d < 3; d++) launch->local_id[d] = launch->group_id[d] = 0;
    if (is_on_cpu(launch) || lsi_has_code_for(launch->device))
        launch->phase = LAUNCH_LOOPING;
    else
        end_with(launch,
                 lsi_fail(LS_ERROR_KERNEL, "a kernel needs the Lockstep plugin to run on %s",
                          launch->device->name));
}

/* Counts up, x fastest. Returns false on wrapping round. */
static bool advance(int id[3], const int limit[3]) {
    for (int d = 0; d < 3; d++) {
        if (++id[d] < limit[d]) return true;
        id[d] = 0;
    }
    return false;
}

int ls_next_work_item_(ls_launch_room_ *room) {
    struct launch *launch = (struct launch *)room;
    if (launch->phase == LAUNCH_PENDING)
        start_loop(launch);
    else if (launch->phase == LAUNCH_LOOPING && !advance(launch->local_id, launch->grid.size) &&
             !advance(launch->group_id, launch->grid.count))
        end_with(launch, LS_OK);
    return launch->phase == LAUNCH_LOOPING;
}

static struct launch *running_launch(void) {
    struct launch *launch = lsi_current_launch();
    if (!launch) lsi_abort("a kernel was called outside ls_launch");
    if (launch->phase == LAUNCH_PENDING || !is_on_cpu(launch))
        lsi_abort("this kernel needs the Lockstep plugin, as the code around it has it");
    return launch;
}

int ls_ask_position_(enum ls_position_ position, int d) {
    const struct launch *launch = running_launch();
    if (d < 0 || d > 2) return position == LS_LOCAL_SIZE_ || position == LS_GROUP_COUNT_;
    switch (position) {
    case LS_LOCAL_ID_: return launch->local_id[d];
    case LS_GROUP_ID_: return launch->group_id[d];
    case LS_LOCAL_SIZE_: return launch->grid.size[d];
    case LS_GROUP_COUNT_: return launch->grid.count[d];
    default: return launch->group_id[d] * launch->grid.size[d] + launch->local_id[d];
    }
}

void *ls_ask_dynamic_shared_(void) {
    struct launch *launch = running_launch();
    if (!launch->dynamic_shared) launch->dynamic_shared = calloc(1, launch->grid.shared_bytes + 1);
    if (!launch->dynamic_shared) lsi_abort("no memory is left for ls_dynamic_shared");
    return launch->dynamic_shared;
}

/* The work-item that is running goes on to its end, and is the last. */
static void refuse(struct launch *launch, const char *what) {
    if (launch && launch->phase == LAUNCH_LOOPING)
        end_with(launch,
                 lsi_fail(LS_ERROR_KERNEL, "a kernel that %s needs the Lockstep plugin", what));
}

void ls_refuse_barrier_(void) { refuse(running_launch(), "calls ls_barrier"); }

void ls_refuse_lanes_(void) { refuse(lsi_current_launch(), "observes lanes"); }

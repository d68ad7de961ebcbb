/* Checks a launch, and hands it to its device. */
#include "launch.h"

#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

enum { USUAL_GROUP = 256, USUAL_ROW = 32, USUAL_DEPTH = 64 };

static _Thread_local struct launch *current_launch;

struct launch *lsi_current_launch(void) { return current_launch; }

void ls_begin_launch_(ls_launch_room_ *room, ls_device *device, const ls_grid *grid) {
    struct launch *launch = (struct launch *)room;
    /* Clearing the rest would be much of a launch's cost. */
    launch->outer = current_launch;
    launch->phase = LAUNCH_PENDING;
    launch->device = device;
    launch->asked = *grid;
    launch->dynamic_shared = NULL;
    current_launch = launch;
}

ls_status ls_end_launch_(ls_launch_room_ *room) {
    struct launch *launch = (struct launch *)room;
    current_launch = launch->outer;
    if (launch->dynamic_shared) free(launch->dynamic_shared);
    if (launch->phase == LAUNCH_ENDED) return launch->status;
    return lsi_fail(LS_ERROR_ARGUMENT, "ls_launch: its last argument is not a call of a __kernel");
}

/* Fills the sizes that are 0 with powers of two, x first. */
static void pick_group_size(ls_grid *grid) {
    long long room = USUAL_GROUP;
    for (int d = 0; d < 3; d++) room /= MAX(grid->group[d], 1);
    bool has_rows = !grid->group[1] && grid->items[1] > 1;
    const long long most[3] = {has_rows ? USUAL_ROW : USUAL_GROUP, USUAL_GROUP, USUAL_DEPTH};
    for (int d = 0; d < 3; d++) {
        if (grid->group[d]) continue;
        long long size = 1;
        while (size < grid->items[d] && 2 * size <= MIN(room, most[d])) size *= 2;
        grid->group[d] = size;
        room /= size;
    }
}

static ls_status check_request(const ls_device *device, const ls_grid *grid) {
    if (!device) return lsi_fail(LS_ERROR_ARGUMENT, "ls_launch: the device is null");
    if (grid->stream && grid->stream->device != device)
        return lsi_fail(LS_ERROR_ARGUMENT, "ls_launch: the stream belongs to another device");
    long long group_items = 1;
#pragma GCC unroll 3
    for (int d = 0; d < 3; d++) {
        if (grid->items[d] < 0 || grid->group[d] < 0)
            return lsi_fail(LS_ERROR_ARGUMENT, "ls_launch: the size of the %s in %c is negative",
                            grid->items[d] < 0 ? "grid" : "group", 'x' + d);
        group_items *= MAX(MIN(grid->group[d], LS_MAX_GROUP + 1), 1);
    }
    if (group_items <= LS_MAX_GROUP) return LS_OK;
    return lsi_fail(LS_ERROR_LIMIT,
                    "ls_launch: a group of %lld x %lld x %lld work-items is too large: the limit "
                    "is %d in all",
                    grid->group[0], grid->group[1], grid->group[2], LS_MAX_GROUP);
}

static inline ls_status fit_dimension(struct launch *launch, int d) {
    const ls_device *device = launch->device;
    long long items = launch->asked.items[d], size = launch->asked.group[d];
    if (size > device->largest_group[d])
        return lsi_fail(LS_ERROR_LIMIT,
                        "ls_launch: a group of %lld work-items in %c is too large: the limit on %s "
                        "is %d",
                        size, 'x' + d, device->name, device->largest_group[d]);
    /* Ids are ints. */
    long long count = items <= size ? 1 : (items - 1) / size + 1;
    if (count > device->most_groups[d] || count * size > INT_MAX)
        return lsi_fail(LS_ERROR_LIMIT,
                        "ls_launch: a grid of %lld groups of %lld in %c is too large: the limit on "
                        "%s is %lld groups",
                        count, size, 'x' + d, device->name,
                        MIN(device->most_groups[d], INT_MAX / size));
    launch->grid.size[d] = (int)size;
    launch->grid.count[d] = (int)count;
    return LS_OK;
}

static ls_status fit_grid(struct launch *launch, uint64_t static_shared_bytes) {
    ls_grid *asked = &launch->asked;
    if (!asked->group[0] || !asked->group[1] || !asked->group[2]) pick_group_size(asked);
#pragma GCC unroll 3
    for (int d = 0; d < 3; d++) {
        ls_status status = fit_dimension(launch, d);
        if (status != LS_OK) return status;
    }
    size_t most = launch->device->most_shared_bytes;
    if (asked->shared_bytes > most || static_shared_bytes > most - asked->shared_bytes)
        return lsi_fail(LS_ERROR_LIMIT,
                        "ls_launch: %llu bytes of fixed and %zu of dynamic shared memory are too "
                        "much: the limit on %s is %zu in all",
                        (unsigned long long)static_shared_bytes, asked->shared_bytes,
                        launch->device->name, most);
    launch->grid.shared_bytes = asked->shared_bytes;
    launch->grid.stream = asked->stream ? asked->stream->handle : NULL;
    return LS_OK;
}

bool lsi_check_grid(struct launch *launch, uint64_t static_shared_bytes) {
    const long long *items = launch->asked.items;
    launch->phase = LAUNCH_ENDED;
    launch->status = check_request(launch->device, &launch->asked);
    if (launch->status != LS_OK || !items[0] || !items[1] || !items[2]) return false;
    launch->status = fit_grid(launch, static_shared_bytes);
    return launch->status == LS_OK;
}

void __lockstep_launch(const struct kernel_descriptor *kernel, const void *arguments) {
    struct launch *launch = current_launch;
    bool is_readable = kernel->version == DESCRIPTOR_VERSION &&
                       kernel->bytes >= offsetof(struct kernel_descriptor, bundled);
    if (!launch || launch->phase == LAUNCH_ENDED)
        lsi_abort("the kernel '%s' was called outside ls_launch", kernel->name);
    if (!is_readable) {
        launch->phase = LAUNCH_ENDED;
        launch->status = lsi_fail(LS_ERROR_KERNEL,
                                  "the kernel '%s' has a descriptor of version %u (%u bytes), and "
                                  "this liblockstep reads version %d",
                                  kernel->name, kernel->version, kernel->bytes, DESCRIPTOR_VERSION);
    } else if (lsi_check_grid(launch, kernel->shared_bytes)) {
        ls_device *device = launch->device;
        launch->status = device->kind->run->launch(device, kernel, &launch->grid, arguments);
    }
}

void __lockstep_outside_kernel(const char *name) {
    lsi_abort("'%s' uses what only a kernel has, and was called outside one", name);
}

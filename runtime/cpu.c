/* The CPU as a device. All of its work is done by the time a call returns, so streams are in order
 * by themselves. A launch cuts the grid into boxes of groups, and shares those out over threads. */
#include "device.h"
#include "threads.h"

#include <limits.h>
#include <lockstep/kernels.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    /* More than any GPU has. */
    MOST_SHARED_BYTES = 256 << 10,
    /* What cudaMalloc gives. */
    BUFFER_ALIGNMENT = 256,
    HUGE_PAGE = 2 << 20,
    BOXES_PER_THREAD = 16,
};

static ls_status cpu_open(ls_device *device, int index) {
    if (index) return lsi_fail(LS_ERROR_DEVICE, "cannot open '%s': there is one CPU", device->name);
    for (int d = 0; d < 3; d++) {
        device->most_groups[d] = INT_MAX;
        device->largest_group[d] = LS_MAX_GROUP;
    }
    device->most_shared_bytes = MOST_SHARED_BYTES;
    return LS_OK;
}

static void cpu_close(ls_device *device) { (void)device; }

static ls_status cpu_do_nothing(ls_device *device, void *stream) {
    (void)device, (void)stream;
    return LS_OK;
}

static ls_status cpu_open_stream(ls_device *device, void **stream) {
    *stream = device;
    return LS_OK;
}

static ls_status cpu_alloc(ls_device *device, size_t bytes, void **buffer) {
    bool is_large = bytes >= 2 * HUGE_PAGE;
    if (posix_memalign(buffer, is_large ? HUGE_PAGE : BUFFER_ALIGNMENT, bytes) == 0) {
        /* Only advice: without it, a kernel that walks down columns misses the TLB at each step. */
        if (is_large) madvise(*buffer, bytes, MADV_HUGEPAGE);
        return LS_OK;
    }
    return lsi_fail(LS_ERROR_MEMORY, "%s: out of memory for a buffer of %zu bytes", device->name,
                    bytes);
}

static ls_status cpu_free(ls_device *device, void *buffer) {
    (void)device;
    free(buffer);
    return LS_OK;
}

static ls_status cpu_fill(ls_device *device, void *to, int byte, size_t bytes) {
    (void)device;
    memset(to, byte, bytes);
    return LS_OK;
}

static ls_status cpu_copy(ls_device *device, void *to, const void *from, size_t bytes) {
    (void)device;
    memmove(to, from, bytes);
    return LS_OK;
}

struct cpu_launch {
    const struct kernel_descriptor *kernel;
    const struct checked_grid *grid;
    const void *arguments;
    /* The number of boxes along each dimension. */
    int cuts[3];
    /* Where the parts of a box's scratch memory lie; __groupshared variables come first. */
    size_t dynamic_offset, saved_offset, scratch_bytes;
    _Atomic(const char *) fault;
    atomic_bool lacks_memory;
};

static void run_box(void *context, int index, int count) {
    (void)count;
    struct cpu_launch *launch = context;
    struct group_box box;
    for (int d = 0; d < 3; d++) {
        int64_t groups = launch->grid->count[d], cuts = launch->cuts[d], place = index % cuts;
        index /= (int)cuts;
        box.size[d] = launch->grid->size[d];
        box.count[d] = (int32_t)groups;
        box.first[d] = (int32_t)(groups * place / cuts);
        box.end[d] = (int32_t)(groups * (place + 1) / cuts);
    }
    _Alignas(SCRATCH_ALIGNMENT) char small[16 << 10];
    char *scratch = launch->scratch_bytes <= sizeof small
                        ? small
                        : aligned_alloc(SCRATCH_ALIGNMENT, launch->scratch_bytes);
    if (!scratch) {
        launch->lacks_memory = true;
        return;
    }
    const char *fault = launch->kernel->run_groups(launch->arguments, &box, scratch,
                                                   scratch + launch->dynamic_offset,
                                                   scratch + launch->saved_offset);
    if (fault) launch->fault = fault;
    if (scratch != small) free(scratch);
}

static ls_status cpu_launch(ls_device *device, const struct kernel_descriptor *kernel,
                            const struct checked_grid *grid, const void *arguments) {
    struct cpu_launch launch = {.kernel = kernel, .grid = grid, .arguments = arguments};
    size_t items = group_size_of(grid);
    launch.dynamic_offset = roundup(kernel->shared_bytes, SCRATCH_ALIGNMENT);
    launch.saved_offset = launch.dynamic_offset + roundup(grid->shared_bytes, SCRATCH_ALIGNMENT);
    launch.scratch_bytes =
        launch.saved_offset +
        roundup(kernel->saved_bytes + items * kernel->saved_item_bytes, SCRATCH_ALIGNMENT);

    /* Cutting x last keeps rows long. */
    int threads = ls_thread_count(), wanted = threads > 1 ? threads * BOXES_PER_THREAD : 1;
    int boxes = 1;
    for (int d = 2; d >= 0; d--) {
        launch.cuts[d] = MIN(grid->count[d], howmany(wanted, boxes));
        boxes *= launch.cuts[d];
    }
    __lockstep_parallel_for(run_box, &launch, boxes);

    if (launch.lacks_memory)
        return lsi_fail(LS_ERROR_MEMORY, "%s: out of memory for the %zu bytes of a group of '%s'",
                        device->name, launch.scratch_bytes, kernel->name);
    if (launch.fault) return lsi_fail(LS_ERROR_FAULT, "%s: %s", device->name, launch.fault);
    return LS_OK;
}

static const struct device_functions functions = {
    .open = cpu_open,
    .close = cpu_close,
    .wait = cpu_do_nothing,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .fill = cpu_fill,
    .copy = cpu_copy,
    .open_stream = cpu_open_stream,
    .close_stream = cpu_do_nothing,
    .launch = cpu_launch,
};

const struct device_kind lsi_cpu = {.name = "cpu", .run = &functions};

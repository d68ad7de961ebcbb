/* A GPU device of any maker. */
#ifndef LOCKSTEP_RUNTIME_GPU_H
#define LOCKSTEP_RUNTIME_GPU_H

#include "gpu_driver.h"

#include <stdatomic.h>

enum {
    FUNCTION_BUCKETS = 64,
    /* For `previous`: the GPU was the current one already. */
    STAYED = -1,
};

struct gpu {
    const struct gpu_driver *driver;
    struct gpu_handle handle;
    enum { NEVER_BUNDLES, BUNDLES_LARGE_GRIDS, ALWAYS_BUNDLES } bundles;
    /* Launches read `functions` without the lock: a list only grows, at its head. */
    pthread_mutex_t modules_lock;
    struct loaded_module *modules;
    _Atomic(struct loaded_function *) functions[FUNCTION_BUCKETS];
};

static inline struct gpu *gpu_of(const ls_device *device) { return device->state; }

/* Each call makes its GPU the current one and goes back, so it works on any thread and leaves the
 * application's own choice alone. */
static inline gpu_result enter_gpu(const struct gpu *gpu, int *previous) {
    *previous = STAYED;
    return gpu->driver->enter(&gpu->handle, previous);
}

static inline void leave_gpu(const struct gpu *gpu, int previous) {
    if (previous != STAYED) gpu->driver->leave(previous);
}

/* Sets the thread's error: the device, what was being done, and why. */
ls_status lsi_gpu_fail(const ls_device *device, gpu_result failure, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

ls_status lsi_gpu_launch(ls_device *device, const struct kernel_descriptor *kernel,
                         const struct checked_grid *grid, const void *arguments);

/* These need the GPU to be the current one. The first two load the kernel's image at its first use.
 */
ls_status lsi_gpu_find_function(ls_device *device, const struct kernel_descriptor *kernel,
                                const struct checked_grid *grid,
                                const struct gpu_function **function);
/* Leaves `function` alone if a group of this size would have too few registers. */
ls_status lsi_gpu_find_bundled(ls_device *device, const struct kernel_descriptor *kernel,
                               const char *symbol, const struct checked_grid *grid,
                               const struct gpu_function **function);
/* Reads and clears the modules' flags. */
gpu_result lsi_gpu_take_faults(struct gpu *gpu, bool *has_failed);
void lsi_gpu_unload_modules(struct gpu *gpu);

#endif

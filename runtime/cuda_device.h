#ifndef LOCKSTEP_RUNTIME_CUDA_DEVICE_H
#define LOCKSTEP_RUNTIME_CUDA_DEVICE_H

#include "cuda_driver.h"
#include "device.h"

/* The state of a CUDA device. */
struct cuda {
    const struct cuda_driver *driver;
    int handle, multiprocessors;
    /* Even for small grids, as tests want. */
    bool always_bundles;
    /* The primary context, which the CUDA runtime and the libraries on it use too. */
    cuda_context context;
    pthread_mutex_t modules_lock;
    struct loaded_module *modules;
};

/* These need the context to be current. The first loads the kernel's image at its first use. */
ls_status lsi_cuda_find_function(ls_device *device, const struct kernel_descriptor *kernel,
                                 const struct checked_grid *grid, cuda_function *function);
/* Leaves `function` alone if a group of this size would have too few registers. */
ls_status lsi_cuda_find_bundled(ls_device *device, const struct kernel_descriptor *kernel,
                                const struct checked_grid *grid, cuda_function *function);
void lsi_cuda_unload_modules(struct cuda *cuda);

#endif

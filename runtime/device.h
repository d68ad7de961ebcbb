/* What a kind of device must do. device.c and launch.c check the arguments for all of them. */
#ifndef LOCKSTEP_RUNTIME_DEVICE_H
#define LOCKSTEP_RUNTIME_DEVICE_H

#include "descriptor.h"
#include "error.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

struct ls_stream {
    ls_device *device;
    void *handle;
    LIST_ENTRY(ls_stream) neighbours;
};

struct ls_device {
    const struct device_kind *kind;
    char name[32];
    /* The rest is set by the kind's `open`. */
    void *state;
    /* As in struct gpu_image. */
    unsigned architecture;
    int most_groups[3], largest_group[3];
    size_t most_shared_bytes;

    pthread_mutex_t streams_lock;
    LIST_HEAD(, ls_stream) streams;
};

/* A grid that is not empty, and is within the device's limits. */
struct checked_grid {
    int size[3], count[3];
    size_t shared_bytes;
    /* A stream's handle, or null. */
    void *stream;
};

static inline int group_size_of(const struct checked_grid *grid) {
    return grid->size[0] * grid->size[1] * grid->size[2];
}

struct device_functions {
    ls_status (*open)(ls_device *device, int index);
    void (*close)(ls_device *device);
    /* For one stream, or with null for all. */
    ls_status (*wait)(ls_device *device, void *stream);
    ls_status (*alloc)(ls_device *device, size_t bytes, void **buffer);
    ls_status (*free)(ls_device *device, void *buffer);
    ls_status (*fill)(ls_device *device, void *to, int byte, size_t bytes);
    ls_status (*copy)(ls_device *device, void *to, const void *from, size_t bytes);
    ls_status (*open_stream)(ls_device *device, void **stream);
    ls_status (*close_stream)(ls_device *device, void *stream);
    ls_status (*launch)(ls_device *device, const struct kernel_descriptor *kernel,
                        const struct checked_grid *grid, const void *arguments);
};

struct device_kind {
    const char *name;
    const struct device_functions *run;
    /* The rest is for a GPU. */
    const struct gpu_driver *driver;
    enum image_kind image_kind;
    /* Whether an image for an older GPU will do. */
    bool runs_older_images;
};

extern const struct device_functions lsi_gpu_functions;
extern const struct device_kind lsi_cpu, lsi_cuda, lsi_hip;

#endif

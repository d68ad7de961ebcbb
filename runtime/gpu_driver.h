/* What a GPU's maker must supply. Each function is one or two calls of its driver. */
#ifndef LOCKSTEP_RUNTIME_GPU_DRIVER_H
#define LOCKSTEP_RUNTIME_GPU_DRIVER_H

#include "device.h"

/* The driver's own code. 0 is success. */
typedef unsigned gpu_result;

enum { LOG_BYTES = 512 };

/* The GPU, as the driver knows it. */
struct gpu_handle {
    int number, multiprocessors;
    void *context;
    /* As the option `gpu` spells it. */
    char architecture[32];
};

struct gpu_module {
    void *handle;
    /* Null, or the GPU's word that its kernels set when they fail. */
    void *fault_flag;
};

struct gpu_function {
    void *handle;
    int largest_group;
    /* The dynamic shared memory that a launch may ask for at once, and after `allow_shared`. */
    size_t usual_shared_bytes, most_shared_bytes;
    /* It waits for earlier work by itself. */
    bool can_start_early;
};

/* Both makers number the attributes for y and z after that for x. A count of 0 ends a list. */
struct gpu_query {
    unsigned attribute;
    int *values, count;
};

static inline gpu_result ask_all(gpu_result (*ask)(int *value, unsigned attribute, int gpu),
                                 int gpu, const struct gpu_query *queries) {
    gpu_result result = 0;
    for (; queries->count; queries++)
        for (int i = 0; i < queries->count && !result; i++)
            result = ask(&queries->values[i], queries->attribute + i, gpu);
    return result;
}

/* A function of the driver's library, and where to keep its address. */
struct gpu_symbol {
    const char *name;
    void *place;
    /* An older driver may lack it. */
    bool is_optional;
};

/* For a maker's list of functions. Its `api` has a member for each. */
#define GPU_API_MEMBER(name, parameters) gpu_result(*name) parameters;
#define GPU_API_SYMBOL(name, parameters) {#name, (void *)&api.name, false},
#define GPU_API_OPTIONAL_SYMBOL(name, parameters) {#name, (void *)&api.name, true},

/* Zero until the library has been tried. */
struct gpu_library {
    bool was_tried;
    /* Empty if it works. */
    char failure[LOG_BYTES];
};

struct gpu_driver {
    /* For messages. */
    const char *maker, *interface;
    /* The first that loads is taken. Both lists end with a null. */
    const char *const *libraries;
    const struct gpu_symbol *symbols;
    struct gpu_library *library;
    /* Whether bundles have been timed on its GPUs. If not, they run only on request. */
    bool gains_by_bundles;

    gpu_result (*start)(void);
    /* May give null. */
    const char *(*describe)(gpu_result result);
    ls_status (*status_of)(gpu_result failure);
    gpu_result (*count_devices)(int *count);
    /* Sets the device's architecture and limits too. */
    gpu_result (*connect)(ls_device *device, int index, struct gpu_handle *gpu);
    /* Null if there is nothing to release. */
    void (*disconnect)(const struct gpu_handle *gpu);

    /* Makes the GPU the thread's current one. Unless it was, sets `previous` for `leave`. */
    gpu_result (*enter)(const struct gpu_handle *gpu, int *previous);
    void (*leave)(int previous);

    /* The rest act on the current GPU. */
    gpu_result (*wait)(void *stream);
    gpu_result (*alloc)(void **buffer, size_t bytes);
    gpu_result (*free)(void *buffer);
    gpu_result (*fill)(void *to, unsigned char byte, size_t bytes);
    gpu_result (*copy)(void *to, const void *from, size_t bytes);
    /* It must keep its order with the null stream, which fills and copies are on. */
    gpu_result (*open_stream)(void **stream);
    gpu_result (*close_stream)(void *stream);

    /* A lean module has few enough registers for the largest group. `log` may get the reason for a
     * failure. */
    gpu_result (*load)(const ls_device *device, struct gpu_module *module, const void *code,
                       bool is_lean, char log[LOG_BYTES]);
    void (*unload)(void *module);
    gpu_result (*find)(const ls_device *device, struct gpu_function *function, void *module,
                       const void *code, const char *symbol);
    /* Null if no launch needs it. */
    gpu_result (*allow_shared)(const struct gpu_function *function);
    gpu_result (*launch)(const struct gpu_function *function, const struct checked_grid *grid,
                         const void *arguments, size_t bytes);
};

#endif

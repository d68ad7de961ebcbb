/* Opens a GPU, and turns the device's functions into calls of its driver. */
#include "gpu.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *describe(const struct gpu_driver *driver, gpu_result failure) {
    const char *text = driver->describe(failure);
    return text ? text : "unknown error";
}

ls_status lsi_gpu_fail(const ls_device *device, gpu_result failure, const char *format, ...) {
    const struct gpu_driver *driver = device->kind->driver;
    ls_status status = driver->status_of(failure);
    char action[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    bool is_fault = status == LS_ERROR_FAULT;
    return lsi_fail(status, "%s: %s%s: %s (%s error %u)", device->name,
                    is_fault ? "a kernel failed" : "cannot ", is_fault ? "" : action,
                    describe(driver, failure), driver->interface, failure);
}

static bool find_symbols(const struct gpu_driver *driver) {
    void *library = NULL;
    for (const char *const *name = driver->libraries; *name && !library; name++)
        library = dlopen(*name, RTLD_NOW);
    if (!library) return false;
    for (const struct gpu_symbol *symbol = driver->symbols; symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address && !symbol->is_optional) return false;
        memcpy(symbol->place, (const void *)&address, sizeof address);
    }
    return true;
}

static void load_driver(const struct gpu_driver *driver) {
    struct gpu_library *library = driver->library;
    gpu_result result;
    if (!find_symbols(driver))
        snprintf(library->failure, sizeof library->failure, "no usable %s driver: %s",
                 driver->maker, dlerror());
    else if ((result = driver->start()))
        snprintf(library->failure, sizeof library->failure,
                 "the %s driver does not start: %s (%s error %u)", driver->maker,
                 describe(driver, result), driver->interface, result);
}

static ls_status need_driver(const ls_device *device) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct gpu_library *library = device->kind->driver->library;
    pthread_mutex_lock(&lock);
    if (!library->was_tried) load_driver(device->kind->driver);
    library->was_tried = true;
    pthread_mutex_unlock(&lock);
    if (!*library->failure) return LS_OK;
    return lsi_fail(LS_ERROR_DEVICE, "cannot open '%s': %s", device->name, library->failure);
}

static ls_status connect_device(ls_device *device, int index) {
    struct gpu *gpu = gpu_of(device);
    int count = 0;
    gpu_result result = gpu->driver->count_devices(&count);
    if (!result && index >= count)
        return lsi_fail(LS_ERROR_DEVICE, "cannot open '%s': the driver sees %d GPU%s", device->name,
                        count, count == 1 ? "" : "s");
    if (!result) result = gpu->driver->connect(device, index, &gpu->handle);
    return result ? lsi_gpu_fail(device, result, "open the device") : LS_OK;
}

static ls_status gpu_open(ls_device *device, int index) {
    ls_status status = need_driver(device);
    if (status != LS_OK) return status;
    struct gpu *gpu = device->state = malloc(sizeof *gpu);
    if (!gpu) return lsi_fail(LS_ERROR_MEMORY, "cannot open '%s': out of memory", device->name);
    *gpu = (struct gpu){.driver = device->kind->driver, .modules_lock = PTHREAD_MUTEX_INITIALIZER};
    const char *bundles = getenv("LOCKSTEP_BUNDLES");
    if (gpu->driver->gains_by_bundles) gpu->bundles = BUNDLES_LARGE_GRIDS;
    if (bundles && strcmp(bundles, "always") == 0) gpu->bundles = ALWAYS_BUNDLES;
    status = connect_device(device, index);
    if (status != LS_OK) free(gpu);
    return status;
}

static void gpu_close(ls_device *device) {
    struct gpu *gpu = gpu_of(device);
    int previous;
    bool entered = enter_gpu(gpu, &previous) == 0;
    lsi_gpu_unload_modules(gpu);
    if (entered) leave_gpu(gpu, previous);
    if (gpu->driver->disconnect) gpu->driver->disconnect(&gpu->handle);
    pthread_mutex_destroy(&gpu->modules_lock);
    free(gpu);
}

/* Evaluates `work` with the GPU current, and gives a status. The rest says what was being done.
 * `work` may name `gpu`. */
#define ON_GPU(device, work, ...)                                                                  \
    ({                                                                                             \
        struct gpu *gpu = gpu_of(device);                                                          \
        int previous;                                                                              \
        gpu_result result = enter_gpu(gpu, &previous);                                             \
        if (!result) {                                                                             \
            result = (work);                                                                       \
            leave_gpu(gpu, previous);                                                              \
        }                                                                                          \
        result ? lsi_gpu_fail(device, result, __VA_ARGS__) : LS_OK;                                \
    })

static ls_status gpu_wait(ls_device *device, void *stream) {
    bool has_failed = false;
    ls_status status =
        ON_GPU(device, gpu->driver->wait(stream) ?: lsi_gpu_take_faults(gpu, &has_failed), "wait");
    if (!has_failed) return status;
    return lsi_fail(LS_ERROR_FAULT,
                    "%s: a kernel failed: an assertion was false, or it called abort",
                    device->name);
}

static ls_status gpu_alloc(ls_device *device, size_t bytes, void **buffer) {
    return ON_GPU(device, gpu->driver->alloc(buffer, bytes), "allocate %zu bytes", bytes);
}

static ls_status gpu_free(ls_device *device, void *buffer) {
    /* A driver says only that it "may" wait for kernels that still use the buffer. */
    ls_status status = gpu_wait(device, NULL);
    return status == LS_OK ? ON_GPU(device, gpu->driver->free(buffer), "free %p", buffer) : status;
}

static ls_status gpu_fill(ls_device *device, void *to, int byte, size_t bytes) {
    return ON_GPU(device, gpu->driver->fill(to, (unsigned char)byte, bytes), "fill %zu bytes at %p",
                  bytes, to);
}

static ls_status gpu_copy(ls_device *device, void *to, const void *from, size_t bytes) {
    return ON_GPU(device, gpu->driver->copy(to, from, bytes), "copy %zu bytes from %p to %p", bytes,
                  from, to);
}

static ls_status gpu_open_stream(ls_device *device, void **stream) {
    return ON_GPU(device, gpu->driver->open_stream(stream), "open a stream");
}

static ls_status gpu_close_stream(ls_device *device, void *stream) {
    return ON_GPU(device, gpu->driver->close_stream(stream), "close a stream");
}

const struct device_functions lsi_gpu_functions = {
    .open = gpu_open,
    .close = gpu_close,
    .wait = gpu_wait,
    .alloc = gpu_alloc,
    .free = gpu_free,
    .fill = gpu_fill,
    .copy = gpu_copy,
    .open_stream = gpu_open_stream,
    .close_stream = gpu_close_stream,
    .launch = lsi_gpu_launch,
};

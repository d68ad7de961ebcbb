/* NVIDIA GPUs, through the driver API. Each call pushes the device's context and pops it again, so
 * it works on any thread and leaves the application's own current context alone. */
#include "cuda_device.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static struct cuda *state_of(const ls_device *device) { return device->state; }
static const struct cuda_driver *driver_of(const ls_device *device) {
    return state_of(device)->driver;
}

static cuda_enum enter(const ls_device *device) {
    return driver_of(device)->cuCtxPushCurrent_v2(state_of(device)->context);
}

static cuda_enum leave(const ls_device *device, cuda_enum result) {
    cuda_context popped;
    driver_of(device)->cuCtxPopCurrent_v2(&popped);
    return result;
}

/* Calls a function of the driver within the device's context, and gives its result. */
#define IN_CONTEXT(device, call) (enter(device) ?: leave(device, driver_of(device)->call))

static cuda_enum read_limits(ls_device *device) {
    int major = 0, minor = 0, shared_bytes = 0;
    const struct {
        cuda_enum attribute;
        int *values, count;
    } queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, 1},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared_bytes, 1},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &state_of(device)->multiprocessors, 1},
        /* The attributes for y and z follow that for x. */
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, device->largest_group, 3},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, device->most_groups, 3},
    };
    cuda_enum result = 0;
    for (size_t q = 0; q < sizeof queries / sizeof *queries; q++)
        for (int i = 0; i < queries[q].count && !result; i++)
            result = driver_of(device)->cuDeviceGetAttribute(
                &queries[q].values[i], queries[q].attribute + i, state_of(device)->handle);
    device->architecture = 10 * major + minor;
    device->most_shared_bytes = shared_bytes;
    return result;
}

static ls_status connect_device(ls_device *device, int index) {
    struct cuda *cuda = state_of(device);
    int count = 0;
    cuda_enum result = cuda->driver->cuDeviceGetCount(&count);
    if (!result && index >= count)
        return lsi_fail(LS_ERROR_DEVICE, "cannot open '%s': the driver sees %d GPU%s", device->name,
                        count, count == 1 ? "" : "s");
    if (!result) result = cuda->driver->cuDeviceGet(&cuda->handle, index);
    if (!result) result = read_limits(device);
    if (!result) result = cuda->driver->cuDevicePrimaryCtxRetain(&cuda->context, cuda->handle);
    return lsi_cuda_check(device, result, "open the device");
}

static ls_status cuda_open(ls_device *device, int index) {
    const struct cuda_driver *driver = lsi_cuda_driver(device->name);
    if (!driver) return LS_ERROR_DEVICE;
    struct cuda *cuda = device->state = malloc(sizeof *cuda);
    if (!cuda) return lsi_fail(LS_ERROR_MEMORY, "cannot open '%s': out of memory", device->name);
    const char *bundles = getenv("LOCKSTEP_BUNDLES");
    *cuda = (struct cuda){.driver = driver,
                          .always_bundles = bundles && strcmp(bundles, "always") == 0,
                          .modules_lock = PTHREAD_MUTEX_INITIALIZER};
    ls_status status = connect_device(device, index);
    if (status != LS_OK) free(cuda);
    return status;
}

static void cuda_close(ls_device *device) {
    struct cuda *cuda = state_of(device);
    bool entered = enter(device) == 0;
    lsi_cuda_unload_modules(cuda);
    if (entered) leave(device, 0);
    cuda->driver->cuDevicePrimaryCtxRelease_v2(cuda->handle);
    pthread_mutex_destroy(&cuda->modules_lock);
    free(cuda);
}

static ls_status cuda_wait(ls_device *device, void *stream) {
    cuda_enum result = stream ? IN_CONTEXT(device, cuStreamSynchronize(stream))
                              : IN_CONTEXT(device, cuCtxSynchronize());
    return lsi_cuda_check(device, result, "wait");
}

static ls_status cuda_alloc(ls_device *device, size_t bytes, void **buffer) {
    cuda_address address = 0;
    cuda_enum result = IN_CONTEXT(device, cuMemAlloc_v2(&address, bytes));
    *buffer = (void *)(uintptr_t)address;
    return lsi_cuda_check(device, result, "allocate %zu bytes", bytes);
}

static ls_status cuda_free(ls_device *device, void *buffer) {
    /* The driver says only that it "may" wait for kernels that still use the buffer. */
    ls_status status = cuda_wait(device, NULL);
    if (status != LS_OK) return status;
    return lsi_cuda_check(device, IN_CONTEXT(device, cuMemFree_v2((uintptr_t)buffer)), "free %p",
                          buffer);
}

static ls_status cuda_fill(ls_device *device, void *to, int byte, size_t bytes) {
    cuda_enum result = IN_CONTEXT(device, cuMemsetD8_v2((uintptr_t)to, (unsigned char)byte, bytes));
    return lsi_cuda_check(device, result, "fill %zu bytes at %p", bytes, to);
}

/* Host and GPU share one range of addresses, so the driver can tell the direction. */
static ls_status cuda_copy(ls_device *device, void *to, const void *from, size_t bytes) {
    cuda_enum result = IN_CONTEXT(device, cuMemcpy((uintptr_t)to, (uintptr_t)from, bytes));
    return lsi_cuda_check(device, result, "copy %zu bytes from %p to %p", bytes, from, to);
}

/* A stream with the default flags keeps its order with fills and copies, which are on stream 0. */
static ls_status cuda_open_stream(ls_device *device, void **stream) {
    cuda_stream handle = NULL;
    cuda_enum result = IN_CONTEXT(device, cuStreamCreate(&handle, CU_STREAM_DEFAULT));
    *stream = handle;
    return lsi_cuda_check(device, result, "open a stream");
}

static ls_status cuda_close_stream(ls_device *device, void *stream) {
    return lsi_cuda_check(device, IN_CONTEXT(device, cuStreamDestroy_v2(stream)), "close a stream");
}

static ls_status launch_function(ls_device *device, const char *name, cuda_function function,
                                 const struct checked_grid *grid, const void *arguments,
                                 size_t bytes) {
    void *packed[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, (void *)arguments,
                      (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &bytes, NULL};
    cuda_enum result = driver_of(device)->cuLaunchKernel(
        function, grid->count[0], grid->count[1], grid->count[2], grid->size[0], grid->size[1],
        grid->size[2], grid->shared_bytes, grid->stream, NULL, bytes ? packed : NULL);
    return lsi_cuda_check(device, result, "launch '%s'", name);
}

/* Whether the bundled entry can run this launch, and should. If so, `fewer` is its grid. */
static bool suits_bundles(const struct cuda *cuda, const struct kernel_descriptor *kernel,
                          const unsigned char *arguments, struct checked_grid *fewer) {
    /* A bundle at the edge runs its members in turn, so there must be few of those. */
    enum { FEWEST_WITH_EDGE = 8 };
    if (kernel->bytes < sizeof *kernel || !kernel->bundled || fewer->shared_bytes) return false;
    const struct bundled_entry *entry = kernel->bundled;
    for (size_t i = 0; i < kernel->argument_bytes; i++)
        if (arguments[i] & entry->clear_bits[i]) return false;
    double threads = (double)fewer->count[2] * fewer->size[2];
    bool is_ragged = false;
    for (int d = 0; d < 2; d++) {
        int count = (fewer->count[d] - 1) / entry->groups[d] + 1;
        if ((long long)count * entry->groups[d] * fewer->size[d] > INT_MAX) return false;
        is_ragged |= fewer->count[d] % entry->groups[d] && count < FEWEST_WITH_EDGE;
        threads *= (double)count * fewer->size[d];
        fewer->count[d] = count;
    }
    return cuda->always_bundles ||
           (!is_ragged && threads >= (double)entry->fewest_threads * cuda->multiprocessors);
}

static ls_status launch_in_context(ls_device *device, const struct kernel_descriptor *kernel,
                                   const struct checked_grid *grid, const void *arguments) {
    cuda_function function = NULL;
    struct checked_grid fewer = *grid;
    ls_status status = LS_OK;
    if (suits_bundles(state_of(device), kernel, arguments, &fewer))
        status = lsi_cuda_find_bundled(device, kernel, grid, &function);
    if (function) {
        int32_t words[MOST_BUNDLE_ARGUMENT_BYTES / sizeof(int32_t) + 2];
        size_t used = (kernel->argument_bytes + sizeof *words - 1) / sizeof *words;
        memcpy(words, arguments, kernel->argument_bytes);
        words[used++] = grid->count[0];
        words[used++] = grid->count[1];
        return launch_function(device, kernel->name, function, &fewer, words, used * sizeof *words);
    }
    if (status == LS_OK) status = lsi_cuda_find_function(device, kernel, grid, &function);
    if (status != LS_OK) return status;
    return launch_function(device, kernel->name, function, grid, arguments, kernel->argument_bytes);
}

static ls_status cuda_launch(ls_device *device, const struct kernel_descriptor *kernel,
                             const struct checked_grid *grid, const void *arguments) {
    cuda_enum result = enter(device);
    if (result) return lsi_cuda_check(device, result, "launch '%s'", kernel->name);
    ls_status status = launch_in_context(device, kernel, grid, arguments);
    leave(device, 0);
    return status;
}

const struct device_kind lsi_cuda = {
    .image_kind = IMAGE_PTX,
    .open = cuda_open,
    .close = cuda_close,
    .wait = cuda_wait,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .fill = cuda_fill,
    .copy = cuda_copy,
    .open_stream = cuda_open_stream,
    .close_stream = cuda_close_stream,
    .launch = cuda_launch,
};

/* NVIDIA GPUs, through the driver API. A GPU is used through its primary context, as the CUDA
 * runtime and the libraries on it do. */
#include "cuda_driver.h"
#include "gpu_driver.h"
#include "ptx.h"

#include <lockstep/kernels.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Every supported GPU has this many registers for a group. */
    GROUP_REGISTERS = 65536,
    /* A kernel must ask for more shared memory than this before it is launched. */
    USUAL_SHARED_BYTES = 48 << 10,
};

static struct {
    CUDA_FUNCTIONS(GPU_API_MEMBER)
    CUDA_LATER_FUNCTIONS(GPU_API_MEMBER)
} api;

static gpu_result start(void) { return api.cuInit(0); }

static const char *describe(gpu_result failure) {
    const char *text = NULL;
    api.cuGetErrorString(failure, &text);
    return text;
}

/* After a fault, the driver refuses all further work of the process. */
static ls_status status_of(gpu_result failure) {
    switch (failure) {
    case CUDA_ERROR_INVALID_VALUE: return LS_ERROR_ARGUMENT;
    case CUDA_ERROR_OUT_OF_MEMORY: return LS_ERROR_MEMORY;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return LS_ERROR_LIMIT;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR ... CUDA_ERROR_LAUNCH_FAILED: return LS_ERROR_FAULT;
    default: return LS_ERROR_DEVICE;
    }
}

static gpu_result count_devices(int *count) { return api.cuDeviceGetCount(count); }

static gpu_result connect_device(ls_device *device, int index, struct gpu_handle *gpu) {
    int major = 0, minor = 0, shared_bytes = 0;
    const struct gpu_query queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, 1},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared_bytes, 1},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, device->largest_group, 3},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, device->most_groups, 3},
        {0},
    };
    cuda_context context = NULL;
    gpu_result result = api.cuDeviceGet(&gpu->number, index);
    if (!result) result = ask_all(api.cuDeviceGetAttribute, gpu->number, queries);
    if (!result) result = api.cuDevicePrimaryCtxRetain(&context, gpu->number);
    gpu->context = context;
    device->most_shared_bytes = shared_bytes;
    device->architecture = 10 * major + minor;
    snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%u", device->architecture);
    return result;
}

static void disconnect(const struct gpu_handle *gpu) {
    api.cuDevicePrimaryCtxRelease_v2(gpu->number);
}

/* The driver's own stack holds the previous context. */
static gpu_result enter(const struct gpu_handle *gpu, int *previous) {
    cuda_context current;
    if (api.cuCtxGetCurrent(&current) == 0 && current == gpu->context) return 0;
    *previous = 0;
    return api.cuCtxPushCurrent_v2(gpu->context);
}

static void leave(int previous) {
    (void)previous;
    cuda_context popped;
    api.cuCtxPopCurrent_v2(&popped);
}

static gpu_result wait_for(void *stream) {
    return stream ? api.cuStreamSynchronize(stream) : api.cuCtxSynchronize();
}

static gpu_result allocate(void **buffer, size_t bytes) {
    cuda_address address = 0;
    gpu_result result = api.cuMemAlloc_v2(&address, bytes);
    *buffer = (void *)(uintptr_t)address;
    return result;
}

static gpu_result release(void *buffer) { return api.cuMemFree_v2((uintptr_t)buffer); }

static gpu_result fill(void *to, unsigned char byte, size_t bytes) {
    return api.cuMemsetD8_v2((uintptr_t)to, byte, bytes);
}

/* Host and GPU share one range of addresses, so the driver can tell the direction. */
static gpu_result copy(void *to, const void *from, size_t bytes) {
    return api.cuMemcpy((uintptr_t)to, (uintptr_t)from, bytes);
}

static gpu_result open_stream(void **stream) {
    cuda_stream handle = NULL;
    gpu_result result = api.cuStreamCreate(&handle, CU_STREAM_DEFAULT);
    *stream = handle;
    return result;
}

static gpu_result close_stream(void *stream) { return api.cuStreamDestroy_v2(stream); }

static bool overlaps_launches(const ls_device *device) {
    return device->architecture >= FIRST_WAITING_ARCHITECTURE && api.cuLaunchKernelEx;
}

static gpu_result load(const ls_device *device, struct gpu_module *module, const void *code,
                       bool is_lean, char log[LOG_BYTES]) {
    char *waiting = NULL;
    if (overlaps_launches(device) && !(code = waiting = lsi_add_waits(code)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    cuda_enum options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                           CU_JIT_MAX_REGISTERS};
    /* Numbers are passed in place of pointers. */
    void *values[] = {log, (void *)(LOG_BYTES - 1),
                      (void *)(uintptr_t)(GROUP_REGISTERS / LS_MAX_GROUP)};
    cuda_module handle = NULL;
    gpu_result result = api.cuModuleLoadDataEx(&handle, code, is_lean ? 3 : 2, options, values);
    module->handle = handle;
    free(waiting);
    return result;
}

static void unload(void *module) { api.cuModuleUnload(module); }

static gpu_result find(const ls_device *device, struct gpu_function *function, void *module,
                       const void *code, const char *symbol) {
    cuda_function handle = NULL;
    int fixed_bytes = 0;
    gpu_result result = api.cuModuleGetFunction(&handle, module, symbol);
    if (!result)
        result = api.cuFuncGetAttribute(&function->largest_group,
                                        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle);
    if (!result)
        result = api.cuFuncGetAttribute(&fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle);
    function->handle = handle;
    function->can_start_early = overlaps_launches(device) && lsi_can_start_early(code, symbol);
    function->usual_shared_bytes = USUAL_SHARED_BYTES - fixed_bytes;
    function->most_shared_bytes = device->most_shared_bytes - fixed_bytes;
    return result;
}

static gpu_result allow_shared(const struct gpu_function *function) {
    return api.cuFuncSetAttribute(function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  (int)function->most_shared_bytes);
}

static gpu_result launch(const struct gpu_function *function, const struct checked_grid *grid,
                         const void *arguments, size_t bytes) {
    void *packed[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, (void *)arguments,
                      (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &bytes, NULL};
    if (function->can_start_early) {
        struct cuda_attribute early = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
        const struct cuda_launch launch = {{grid->count[0], grid->count[1], grid->count[2]},
                                           {grid->size[0], grid->size[1], grid->size[2]},
                                           grid->shared_bytes,
                                           grid->stream,
                                           &early,
                                           1};
        return api.cuLaunchKernelEx((const void *)&launch, function->handle, NULL,
                                    bytes ? packed : NULL);
    }
    return api.cuLaunchKernel(function->handle, grid->count[0], grid->count[1], grid->count[2],
                              grid->size[0], grid->size[1], grid->size[2], grid->shared_bytes,
                              grid->stream, NULL, bytes ? packed : NULL);
}

static const struct gpu_driver driver = {
    .maker = "NVIDIA",
    .interface = "CUDA",
    .libraries = (const char *const[]){"libcuda.so.1", NULL},
    .symbols = (const struct gpu_symbol[]){CUDA_FUNCTIONS(GPU_API_SYMBOL)
                                               CUDA_LATER_FUNCTIONS(GPU_API_OPTIONAL_SYMBOL){0}},
    .library = &(struct gpu_library){0},
    .gains_by_bundles = true,
    .start = start,
    .describe = describe,
    .status_of = status_of,
    .count_devices = count_devices,
    .connect = connect_device,
    .disconnect = disconnect,
    .enter = enter,
    .leave = leave,
    .wait = wait_for,
    .alloc = allocate,
    .free = release,
    .fill = fill,
    .copy = copy,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .load = load,
    .unload = unload,
    .find = find,
    .allow_shared = allow_shared,
    .launch = launch,
};

const struct device_kind lsi_cuda = {"cuda", &lsi_gpu_functions, &driver, IMAGE_PTX,
                                     .runs_older_images = true};

/* AMD GPUs, through the HIP runtime of ROCm 6 or 7. */
#include "gpu_driver.h"
#include "hip_driver.h"

#include <lockstep/kernels.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    HIP_FUNCTIONS(GPU_API_MEMBER)
    hip_describer *hipGetErrorString;
} api;

static gpu_result start(void) { return api.hipInit(0); }

static const char *describe(gpu_result failure) { return api.hipGetErrorString(failure); }

static ls_status status_of(gpu_result failure) {
    switch (failure) {
    case hipErrorInvalidValue: return LS_ERROR_ARGUMENT;
    case hipErrorOutOfMemory: return LS_ERROR_MEMORY;
    case hipErrorLaunchOutOfResources: return LS_ERROR_LIMIT;
    case hipErrorIllegalAddress:
    case hipErrorLaunchTimeOut:
    case hipErrorAssert:
    case hipErrorLaunchFailure: return LS_ERROR_FAULT;
    default: return LS_ERROR_DEVICE;
    }
}

static gpu_result count_devices(int *count) { return api.hipGetDeviceCount(count); }

static gpu_result connect_device(ls_device *device, int index, struct gpu_handle *gpu) {
    int shared_bytes = 0;
    const struct gpu_query queries[] = {
        {hipDeviceAttributeMaxSharedMemoryPerBlock, &shared_bytes, 1},
        {hipDeviceAttributeMultiprocessorCount, &gpu->multiprocessors, 1},
        {hipDeviceAttributeMaxBlockDimX, device->largest_group, 3},
        {hipDeviceAttributeMaxGridDimX, device->most_groups, 3},
        {0},
    };
    struct hipDeviceProp_t properties = {0};
    gpu_result result = api.hipGetDeviceProperties(&properties, index);
    if (!result) result = ask_all(api.hipDeviceGetAttribute, index, queries);
    gpu->number = index;
    device->most_shared_bytes = shared_bytes;
    /* Of "gfx90a:sramecc+:xnack-". Our code objects run with either setting of such features. */
    const char *name = properties.gcnArchName;
    snprintf(gpu->architecture, sizeof gpu->architecture, "%.*s", (int)strcspn(name, ":"), name);
    device->architecture = strtoul(name + strlen("gfx"), NULL, 16);
    return result;
}

static gpu_result enter(const struct gpu_handle *gpu, int *previous) {
    int current;
    gpu_result result = api.hipGetDevice(&current);
    if (result || current == gpu->number) return result;
    *previous = current;
    return api.hipSetDevice(gpu->number);
}

static void leave(int previous) { api.hipSetDevice(previous); }

static gpu_result wait_for(void *stream) {
    return stream ? api.hipStreamSynchronize(stream) : api.hipDeviceSynchronize();
}

static gpu_result allocate(void **buffer, size_t bytes) { return api.hipMalloc(buffer, bytes); }

static gpu_result release(void *buffer) { return api.hipFree(buffer); }

static gpu_result fill(void *to, unsigned char byte, size_t bytes) {
    return api.hipMemsetD8(to, byte, bytes);
}

static gpu_result copy(void *to, const void *from, size_t bytes) {
    return api.hipMemcpy(to, from, bytes, hipMemcpyDefault);
}

static gpu_result open_stream(void **stream) {
    hip_stream handle = NULL;
    gpu_result result = api.hipStreamCreateWithFlags(&handle, hipStreamDefault);
    *stream = handle;
    return result;
}

static gpu_result close_stream(void *stream) { return api.hipStreamDestroy(stream); }

static void unload(void *module) { api.hipModuleUnload(module); }

/* The code is compiled already, and for the largest group. */
static gpu_result load(const ls_device *device, struct gpu_module *module, const void *code,
                       bool is_lean, char log[LOG_BYTES]) {
    (void)device, (void)is_lean, (void)log;
    hip_module handle = NULL;
    gpu_result result = api.hipModuleLoadData(&handle, code);
    if (result) return result;
    module->handle = handle;
    size_t bytes;
    result = api.hipModuleGetGlobal(&module->fault_flag, &bytes, handle, AMD_FAULT_SYMBOL);
    if (result == hipErrorNotFound) {
        /* HIP keeps the error, and the application would take it for its own. */
        api.hipGetLastError();
        module->fault_flag = NULL;
        return 0;
    }
    if (result) unload(handle);
    return result;
}

static gpu_result find(const ls_device *device, struct gpu_function *function, void *module,
                       const void *code, const char *symbol) {
    (void)code;
    hip_function handle = NULL;
    gpu_result result = api.hipModuleGetFunction(&handle, module, symbol);
    *function = (struct gpu_function){handle, LS_MAX_GROUP, device->most_shared_bytes,
                                      device->most_shared_bytes, false};
    return result;
}

static gpu_result launch(const struct gpu_function *function, const struct checked_grid *grid,
                         const void *arguments, size_t bytes) {
    void *packed[] = {(void *)HIP_EXTRA_ARGUMENTS, (void *)arguments, (void *)HIP_EXTRA_SIZE,
                      &bytes, (void *)HIP_EXTRA_END};
    return api.hipModuleLaunchKernel(function->handle, grid->count[0], grid->count[1],
                                     grid->count[2], grid->size[0], grid->size[1], grid->size[2],
                                     grid->shared_bytes, grid->stream, NULL, packed);
}

static const struct gpu_driver driver = {
    .maker = "AMD",
    .interface = "HIP",
    .libraries = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", NULL},
    .symbols = (const struct gpu_symbol[]){HIP_FUNCTIONS(GPU_API_SYMBOL)
                                               GPU_API_SYMBOL(hipGetErrorString, ()){0}},
    .library = &(struct gpu_library){0},
    .start = start,
    .describe = describe,
    .status_of = status_of,
    .count_devices = count_devices,
    .connect = connect_device,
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
    .launch = launch,
};

const struct device_kind lsi_hip = {"hip", &lsi_gpu_functions, &driver, IMAGE_AMD_OBJECT,
                                    .runs_older_images = false};

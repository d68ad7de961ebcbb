/* A stand-in for NVIDIA's driver. It runs no kernel, but holds its caller to the documented rules:
 * it fails where the driver would, and aborts where the driver's behaviour is undefined. */
#include "fake_cuda.h"
#include "fake_driver_parts.h"

enum {
    NOT_INITIALIZED = 3,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500
};

struct CUctx_st {
    int retained;
};
struct CUstream_st {
    cuda_context context;
};
struct CUfunc_st {
    cuda_module module;
    char symbol[64];
    size_t argument_bytes;
    int most_dynamic_bytes, waits_first;
};
struct CUmod_st {
    cuda_context context;
    const char *text;
    int architecture, is_lean, function_count;
    struct CUfunc_st functions[32];
};

static const int ARCHITECTURES[FAKE_DEVICES] = {75, 90};
static struct CUctx_st contexts[FAKE_DEVICES];
static int is_initialised;
static _Thread_local cuda_context stack[8];
static _Thread_local int depth;

int fake_cuda_context_depth(void) { return depth; }

#define AFTER_INIT BEGIN(is_initialised, NOT_INITIALIZED)
#define IN_CONTEXT BEGIN(depth &&current()->retained, INVALID_CONTEXT)

static cuda_context current(void) { return stack[depth - 1]; }

cuda_enum cuInit(unsigned flags) {
    BEGIN(flags == 0, CUDA_ERROR_INVALID_VALUE);
    is_initialised = 1;
    return 0;
}

cuda_enum cuGetErrorString(cuda_enum result, const char **text) {
    *text = result == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
            : result < 999                     ? "the stand-in says no"
                                               : NULL;
    return *text ? 0 : CUDA_ERROR_INVALID_VALUE;
}

cuda_enum cuDeviceGetCount(int *count) {
    AFTER_INIT;
    *count = FAKE_DEVICES;
    return 0;
}

cuda_enum cuDeviceGet(int *device, int index) {
    AFTER_INIT;
    *device = index;
    return index >= 0 && index < FAKE_DEVICES ? 0 : INVALID_DEVICE;
}

cuda_enum cuDeviceGetAttribute(int *value, cuda_enum attribute, int device) {
    AFTER_INIT;
    static const int limits[] = {[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,     1024,  64,
                                 [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX, 65535, 65535};
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = ARCHITECTURES[device] / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = ARCHITECTURES[device] % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = FAKE_MULTIPROCESSORS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = FAKE_SHARED_BYTES; break;
    default: *value = attribute < sizeof limits / sizeof *limits ? limits[attribute] : 0;
    }
    return 0;
}

cuda_enum cuDevicePrimaryCtxRetain(cuda_context *context, int device) {
    AFTER_INIT;
    (*context = &contexts[device])->retained++;
    fake.contexts++;
    return 0;
}

cuda_enum cuDevicePrimaryCtxRelease_v2(int device) {
    BEGIN(contexts[device].retained, INVALID_CONTEXT);
    contexts[device].retained--;
    fake.contexts--;
    return 0;
}

cuda_enum cuCtxGetCurrent(cuda_context *context) {
    *context = depth ? current() : NULL;
    return 0;
}

cuda_enum cuCtxPushCurrent_v2(cuda_context context) {
    BEGIN(context && context->retained, INVALID_CONTEXT);
    assert(depth < 8);
    stack[depth++] = context;
    fake.switches++;
    return 0;
}

cuda_enum cuCtxPopCurrent_v2(cuda_context *context) {
    assert(depth);
    *context = stack[--depth];
    return 0;
}

cuda_enum cuCtxSynchronize(void) {
    IN_CONTEXT;
    fake.waits++;
    return 0;
}

cuda_enum cuMemAlloc_v2(cuda_address *address, size_t bytes) {
    IN_CONTEXT;
    if (!bytes) return CUDA_ERROR_INVALID_VALUE;
    *address = (uintptr_t)new_buffer(bytes);
    return *address ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

cuda_enum cuMemFree_v2(cuda_address address) {
    IN_CONTEXT;
    return free_buffer((void *)address) ? 0 : CUDA_ERROR_INVALID_VALUE;
}

cuda_enum cuMemsetD8_v2(cuda_address to, unsigned char byte, size_t bytes) {
    IN_CONTEXT;
    return fill_buffer((void *)to, byte, bytes) ? 0 : CUDA_ERROR_INVALID_VALUE;
}

cuda_enum cuMemcpy(cuda_address to, cuda_address from, size_t bytes) {
    IN_CONTEXT;
    return copy_buffer((void *)to, (void *)from, bytes) ? 0 : CUDA_ERROR_INVALID_VALUE;
}

cuda_enum cuStreamCreate(cuda_stream *stream, unsigned flags) {
    IN_CONTEXT;
    /* Any other stream could overtake a fill. */
    assert(flags == CU_STREAM_DEFAULT);
    *stream = malloc(sizeof **stream);
    (*stream)->context = current();
    fake.streams++;
    return 0;
}

cuda_enum cuStreamSynchronize(cuda_stream stream) {
    IN_CONTEXT;
    fake.waits++;
    return stream->context == current() ? 0 : INVALID_HANDLE;
}

cuda_enum cuStreamDestroy_v2(cuda_stream stream) {
    IN_CONTEXT;
    free(stream);
    fake.streams--;
    return 0;
}

static int number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? (int)strtol(found + strlen(label), NULL, 10) : 0;
}

cuda_enum cuModuleLoadDataEx(cuda_module *module, const void *image, unsigned count,
                             cuda_enum *options, void **values) {
    IN_CONTEXT;
    void *given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES + 1] = {0};
    for (unsigned i = 0; i < count; i++) given[options[i]] = values[i];
    int architecture = number_after(image, ".target sm_");
    int is_too_old =
        strstr(image, "griddepcontrol") && (architecture < 90 || strstr(image, ".version 7.3"));
    if (!architecture || is_too_old || architecture > ARCHITECTURES[current() - contexts]) {
        snprintf(given[CU_JIT_ERROR_LOG_BUFFER], (size_t)given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES],
                 "ptxas: bad target");
        return INVALID_PTX;
    }
    *module = calloc(1, sizeof **module);
    **module = (struct CUmod_st){.context = current(),
                                 .text = strdup(image),
                                 .architecture = architecture,
                                 .is_lean = (uintptr_t)given[CU_JIT_MAX_REGISTERS] == 64};
    fake.modules++;
    fake.loads++;
    return 0;
}

cuda_enum cuModuleUnload(cuda_module module) {
    IN_CONTEXT;
    assert(module->context == current());
    free((void *)module->text);
    free(module);
    fake.modules--;
    return 0;
}

/* Each is ".param .u32 NAME" or ".param .align 8 .b8 NAME[24]", and is aligned in the block. */
static size_t parameter_bytes(const char *list) {
    size_t end = 0;
    for (const char *last = strchr(list, ')'); (list = strstr(list, ".param ")) && list < last;) {
        list += strlen(".param ");
        size_t bytes = strtoul(list + 2, NULL, 10) / 8, alignment = bytes;
        if (strncmp(list, ".align", 6) == 0) {
            alignment = (size_t)number_after(list, ".align");
            bytes = (size_t)number_after(list, "[");
        }
        end = (end + alignment - 1) / alignment * alignment + bytes;
    }
    return end;
}

cuda_enum cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name) {
    IN_CONTEXT;
    char heading[96];
    snprintf(heading, sizeof heading, ".entry %s(", name);
    const char *entry = strstr(module->text, heading);
    if (!entry) return NOT_FOUND;
    assert(module->function_count < 32);
    *function = &module->functions[module->function_count++];
    **function = (struct CUfunc_st){module, "", parameter_bytes(entry), 48 << 10};
    const char *body = strchr(entry, '{'), *constant_load = strstr(body, "ld.global.nc");
    (*function)->waits_first = strncmp(body, "{\ngriddepcontrol.wait;", 22) == 0 &&
                               !(constant_load && constant_load < strstr(body, "\n}"));
    snprintf((*function)->symbol, sizeof(*function)->symbol, "%s", name);
    return 0;
}

static int largest_group_of(cuda_function function) {
    return function->module->is_lean ? 1024 : fake.largest_group;
}

cuda_enum cuFuncGetAttribute(int *value, cuda_enum attribute, cuda_function function) {
    IN_CONTEXT;
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? largest_group_of(function) : 0;
    return 0;
}

cuda_enum cuFuncSetAttribute(cuda_function function, cuda_enum attribute, int value) {
    IN_CONTEXT;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > FAKE_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    function->most_dynamic_bytes = value;
    return 0;
}

cuda_enum cuLaunchKernel(cuda_function function, unsigned groups_x, unsigned groups_y,
                         unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                         unsigned shared_bytes, cuda_stream stream, void **parameters,
                         void **extra) {
    IN_CONTEXT;
    if (function->module->context != current() || (stream && stream->context != current()))
        return INVALID_HANDLE;
    if ((int)(size_x * size_y * size_z) > largest_group_of(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    void *given[CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT + 1] = {0};
    for (; extra && *extra; extra += 2) given[(uintptr_t)extra[0]] = extra[1];
    const size_t *size = given[CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT];
    if (parameters || (size ? *size : 0) != function->argument_bytes || !groups_x || !groups_y ||
        !groups_z || (int)shared_bytes > function->most_dynamic_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    note_launch((int)(current() - contexts), function->module->architecture, function->symbol,
                (unsigned[]){groups_x, groups_y, groups_z, size_x, size_y, size_z}, shared_bytes,
                stream);
    if (size) memcpy(fake.launch.arguments, given[CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT], *size);
    return 0;
}

#ifndef OLD_DRIVER
cuda_enum cuLaunchKernelEx(const struct CUlaunchConfig_st *config, cuda_function function,
                           void **parameters, void **extra) {
    const struct cuda_launch *launch = (const void *)config;
    assert(launch->attribute_count == 1 && launch->attributes->value[0] == 1 &&
           launch->attributes->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    assert(function->waits_first);
    fake.early_launches++;
    const unsigned *groups = launch->groups, *size = launch->size;
    return cuLaunchKernel(function, groups[0], groups[1], groups[2], size[0], size[1], size[2],
                          launch->shared_bytes, launch->stream, parameters, extra);
}
#endif

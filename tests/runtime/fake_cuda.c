/* A stand-in for NVIDIA's driver. It runs no kernel, but holds its caller to the documented rules:
 * it fails where the driver would, and aborts where the driver's behaviour is undefined. */
#include "fake_cuda.h"

#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    int most_dynamic_bytes;
};
struct CUmod_st {
    cuda_context context;
    const char *text;
    int architecture, is_lean, function_count;
    struct CUfunc_st functions[32];
};

struct fake_cuda fake_cuda = {.largest_group = 1024};

static const int ARCHITECTURES[FAKE_DEVICES] = {75, 90};
static struct CUctx_st contexts[FAKE_DEVICES];
static struct buffer {
    char *at;
    size_t bytes;
} buffers[64];
static int is_initialised;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cuda_context stack[8];
static _Thread_local int depth;

int fake_cuda_context_depth(void) { return depth; }

static void unlock(const int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define BEGIN(is_allowed, refusal)                                                                 \
    __attribute__((cleanup(unlock), unused)) const int locked = pthread_mutex_lock(&lock);         \
    if (fake_cuda.failing && strcmp(fake_cuda.failing, __func__) == 0) return fake_cuda.failure;   \
    if (!(is_allowed)) return refusal
#define AFTER_INIT BEGIN(is_initialised, NOT_INITIALIZED)
#define IN_CONTEXT BEGIN(depth &&current()->retained, INVALID_CONTEXT)

#define DECLARE(name, parameters) cuda_enum name parameters;
CUDA_FUNCTIONS(DECLARE)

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
    fake_cuda.contexts++;
    return 0;
}

cuda_enum cuDevicePrimaryCtxRelease_v2(int device) {
    BEGIN(contexts[device].retained, INVALID_CONTEXT);
    contexts[device].retained--;
    fake_cuda.contexts--;
    return 0;
}

cuda_enum cuCtxPushCurrent_v2(cuda_context context) {
    BEGIN(context && context->retained, INVALID_CONTEXT);
    assert(depth < 8);
    stack[depth++] = context;
    return 0;
}

cuda_enum cuCtxPopCurrent_v2(cuda_context *context) {
    assert(depth);
    *context = stack[--depth];
    return 0;
}

cuda_enum cuCtxSynchronize(void) {
    IN_CONTEXT;
    fake_cuda.waits++;
    return 0;
}

/* With 0, a free place. */
static struct buffer *buffer_at(cuda_address address) {
    for (struct buffer *buffer = buffers; buffer < buffers + sizeof buffers / sizeof *buffers;
         buffer++)
        if (address ? address - (uintptr_t)buffer->at < buffer->bytes : !buffer->at) return buffer;
    return NULL;
}

static int overruns(cuda_address address, size_t bytes) {
    const struct buffer *buffer = buffer_at(address);
    return buffer && bytes > (uintptr_t)buffer->at + buffer->bytes - address;
}

cuda_enum cuMemAlloc_v2(cuda_address *address, size_t bytes) {
    IN_CONTEXT;
    if (!bytes) return CUDA_ERROR_INVALID_VALUE;
    struct buffer *buffer = buffer_at(0);
    if (!buffer || bytes > FAKE_MEMORY) return CUDA_ERROR_OUT_OF_MEMORY;
    *buffer = (struct buffer){malloc(bytes), bytes};
    *address = (uintptr_t)buffer->at;
    fake_cuda.buffers++;
    return 0;
}

cuda_enum cuMemFree_v2(cuda_address address) {
    IN_CONTEXT;
    struct buffer *buffer = buffer_at(address);
    if (!buffer || (uintptr_t)buffer->at != address) return CUDA_ERROR_INVALID_VALUE;
    free(buffer->at);
    *buffer = (struct buffer){0};
    fake_cuda.buffers--;
    return 0;
}

cuda_enum cuMemsetD8_v2(cuda_address to, unsigned char byte, size_t bytes) {
    IN_CONTEXT;
    if (!buffer_at(to) || overruns(to, bytes)) return CUDA_ERROR_INVALID_VALUE;
    memset((void *)(uintptr_t)to, byte, bytes);
    return 0;
}

cuda_enum cuMemcpy(cuda_address to, cuda_address from, size_t bytes) {
    IN_CONTEXT;
    if (overruns(to, bytes) || overruns(from, bytes)) return CUDA_ERROR_INVALID_VALUE;
    memcpy((void *)(uintptr_t)to, (void *)(uintptr_t)from, bytes);
    return 0;
}

cuda_enum cuStreamCreate(cuda_stream *stream, unsigned flags) {
    IN_CONTEXT;
    /* Any other stream could overtake a fill. */
    assert(flags == CU_STREAM_DEFAULT);
    *stream = malloc(sizeof **stream);
    (*stream)->context = current();
    fake_cuda.streams++;
    return 0;
}

cuda_enum cuStreamSynchronize(cuda_stream stream) {
    IN_CONTEXT;
    fake_cuda.waits++;
    return stream->context == current() ? 0 : INVALID_HANDLE;
}

cuda_enum cuStreamDestroy_v2(cuda_stream stream) {
    IN_CONTEXT;
    free(stream);
    fake_cuda.streams--;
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
    if (!architecture || architecture > ARCHITECTURES[current() - contexts]) {
        snprintf(given[CU_JIT_ERROR_LOG_BUFFER], (size_t)given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES],
                 "ptxas: bad target");
        return INVALID_PTX;
    }
    *module = calloc(1, sizeof **module);
    **module = (struct CUmod_st){.context = current(),
                                 .text = strdup(image),
                                 .architecture = architecture,
                                 .is_lean = (uintptr_t)given[CU_JIT_MAX_REGISTERS] == 64};
    fake_cuda.modules++;
    fake_cuda.loads++;
    return 0;
}

cuda_enum cuModuleUnload(cuda_module module) {
    IN_CONTEXT;
    assert(module->context == current());
    free((void *)module->text);
    free(module);
    fake_cuda.modules--;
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
    snprintf((*function)->symbol, sizeof(*function)->symbol, "%s", name);
    return 0;
}

static int largest_group_of(cuda_function function) {
    return function->module->is_lean ? 1024 : fake_cuda.largest_group;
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
    fake_cuda.launch =
        (__typeof__(fake_cuda.launch)){.device = (int)(current() - contexts),
                                       .architecture = function->module->architecture,
                                       .count = {(int)groups_x, (int)groups_y, (int)groups_z},
                                       .size = {(int)size_x, (int)size_y, (int)size_z},
                                       .shared_bytes = (int)shared_bytes,
                                       .stream = stream};
    memcpy(fake_cuda.launch.symbol, function->symbol, sizeof function->symbol);
    if (size)
        memcpy(fake_cuda.launch.arguments, given[CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT], *size);
    fake_cuda.launches++;
    return 0;
}

/* The part of NVIDIA's driver API that the runtime uses, so that it builds with no toolkit.
 * tests/runtime/cuda_declarations.h holds it against <cuda.h>. */
#ifndef LOCKSTEP_RUNTIME_CUDA_DRIVER_H
#define LOCKSTEP_RUNTIME_CUDA_DRIVER_H

#include <stddef.h>

/* Name, then value. */
#define CUDA_CONSTANTS(X)                                                                          \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                                                     \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                              \
    X(CUDA_ERROR_ASSERT, 710)                                                                      \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                        \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                               \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                   \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                      \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_JIT_MAX_REGISTERS, 0)                                                                     \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                  \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                       \
    X(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)                                    \
    X(CU_STREAM_DEFAULT, 0)                                                                        \
    X(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)                                                    \
    X(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

#ifndef CUDA_VERSION
#define CUDA_ENUMERATOR(name, value) name = (value),
enum { CUDA_CONSTANTS(CUDA_ENUMERATOR) };
#endif

typedef struct CUctx_st *cuda_context;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef unsigned long long cuda_address;
/* All of the driver's enumerations. A result of 0 is success. */
typedef unsigned cuda_enum;

/* These two are laid out as CUlaunchAttribute and CUlaunchConfig. */
struct cuda_attribute {
    cuda_enum id;
    _Alignas(8) int value[16];
};

struct cuda_launch {
    unsigned groups[3], size[3], shared_bytes;
    cuda_stream stream;
    struct cuda_attribute *attributes;
    unsigned attribute_count;
};

struct CUlaunchConfig_st;

/* The symbol, then its parameters. <cuda.h> adds the _v2 by macros. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, (unsigned flags))                                                                    \
    X(cuGetErrorString, (cuda_enum result, const char **text))                                     \
    X(cuDeviceGetCount, (int *count))                                                              \
    X(cuDeviceGet, (int *device, int index))                                                       \
    X(cuDeviceGetAttribute, (int *value, cuda_enum attribute, int device))                         \
    X(cuDevicePrimaryCtxRetain, (cuda_context * context, int device))                              \
    X(cuDevicePrimaryCtxRelease_v2, (int device))                                                  \
    X(cuCtxGetCurrent, (cuda_context * context))                                                   \
    X(cuCtxPushCurrent_v2, (cuda_context context))                                                 \
    X(cuCtxPopCurrent_v2, (cuda_context * context))                                                \
    X(cuCtxSynchronize, (void))                                                                    \
    X(cuMemAlloc_v2, (cuda_address * buffer, size_t bytes))                                        \
    X(cuMemFree_v2, (cuda_address buffer))                                                         \
    X(cuMemsetD8_v2, (cuda_address to, unsigned char byte, size_t bytes))                          \
    X(cuMemcpy, (cuda_address to, cuda_address from, size_t bytes))                                \
    X(cuStreamCreate, (cuda_stream * stream, unsigned flags))                                      \
    X(cuStreamSynchronize, (cuda_stream stream))                                                   \
    X(cuStreamDestroy_v2, (cuda_stream stream))                                                    \
    X(cuModuleLoadDataEx, (cuda_module * module, const void *image, unsigned count,                \
                           cuda_enum *options, void **values))                                     \
    X(cuModuleUnload, (cuda_module module))                                                        \
    X(cuModuleGetFunction, (cuda_function * function, cuda_module module, const char *name))       \
    X(cuFuncGetAttribute, (int *value, cuda_enum attribute, cuda_function function))               \
    X(cuFuncSetAttribute, (cuda_function function, cuda_enum attribute, int value))                \
    X(cuLaunchKernel,                                                                              \
      (cuda_function function, unsigned groups_x, unsigned groups_y, unsigned groups_z,            \
       unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,                   \
       cuda_stream stream, void **parameters, void **extra))

/* Since CUDA 11.8. */
#define CUDA_LATER_FUNCTIONS(X)                                                                    \
    X(cuLaunchKernelEx, (const struct CUlaunchConfig_st *launch, cuda_function function,           \
                         void **parameters, void **extra))

#endif

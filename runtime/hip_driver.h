/* The part of AMD's HIP runtime that this one uses, so that it builds without ROCm.
 * tests/runtime/hip_declarations.h holds it against <hip/hip_runtime_api.h>. */
#ifndef LOCKSTEP_RUNTIME_HIP_DRIVER_H
#define LOCKSTEP_RUNTIME_HIP_DRIVER_H

#include <stddef.h>

/* Name, then value. */
#define HIP_CONSTANTS(X)                                                                           \
    X(hipErrorInvalidValue, 1)                                                                     \
    X(hipErrorOutOfMemory, 2)                                                                      \
    X(hipErrorNotFound, 500)                                                                       \
    X(hipErrorIllegalAddress, 700)                                                                 \
    X(hipErrorLaunchOutOfResources, 701)                                                           \
    X(hipErrorLaunchTimeOut, 702)                                                                  \
    X(hipErrorAssert, 710)                                                                         \
    X(hipErrorLaunchFailure, 719)                                                                  \
    X(hipDeviceAttributeMaxBlockDimX, 26)                                                          \
    X(hipDeviceAttributeMaxGridDimX, 29)                                                           \
    X(hipDeviceAttributeMultiprocessorCount, 63)                                                   \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74)                                               \
    X(hipMemcpyDefault, 4)                                                                         \
    X(hipStreamDefault, 0)

/* The words in a launch's list of extras. Unlike CUDA's, it does not end with a null. */
enum { HIP_EXTRA_ARGUMENTS = 1, HIP_EXTRA_SIZE = 2, HIP_EXTRA_END = 3 };

/* As the symbol without a suffix has filled them since ROCm 5. Later headers name other symbols. */
enum { HIP_PROPERTIES_BYTES = 792, HIP_PROCESSOR_OFFSET = 396 };

#ifndef HIP_VERSION
#define HIP_ENUMERATOR(name, value) name = (value),
enum { HIP_CONSTANTS(HIP_ENUMERATOR) };

struct hipDeviceProp_t {
    _Alignas(8) char before[HIP_PROCESSOR_OFFSET];
    char gcnArchName[HIP_PROPERTIES_BYTES - HIP_PROCESSOR_OFFSET];
};
#endif

typedef struct ihipModule_t *hip_module;
typedef struct ihipModuleSymbol_t *hip_function;
typedef struct ihipStream_t *hip_stream;
/* All of HIP's enumerations. A result of 0 is success. */
typedef unsigned hip_enum;

/* The symbol, then its parameters. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(hipInit, (unsigned flags))                                                                   \
    X(hipGetLastError, (void))                                                                     \
    X(hipGetDeviceCount, (int *count))                                                             \
    X(hipGetDeviceProperties, (struct hipDeviceProp_t * properties, int device))                   \
    X(hipDeviceGetAttribute, (int *value, hip_enum attribute, int device))                         \
    X(hipGetDevice, (int *device))                                                                 \
    X(hipSetDevice, (int device))                                                                  \
    X(hipDeviceSynchronize, (void))                                                                \
    X(hipMalloc, (void **buffer, size_t bytes))                                                    \
    X(hipFree, (void *buffer))                                                                     \
    X(hipMemsetD8, (void *to, unsigned char byte, size_t bytes))                                   \
    X(hipMemcpy, (void *to, const void *from, size_t bytes, hip_enum direction))                   \
    X(hipStreamCreateWithFlags, (hip_stream * stream, unsigned flags))                             \
    X(hipStreamSynchronize, (hip_stream stream))                                                   \
    X(hipStreamDestroy, (hip_stream stream))                                                       \
    X(hipModuleLoadData, (hip_module * module, const void *image))                                 \
    X(hipModuleUnload, (hip_module module))                                                        \
    X(hipModuleGetGlobal, (void **address, size_t *bytes, hip_module module, const char *name))    \
    X(hipModuleGetFunction, (hip_function * function, hip_module module, const char *name))        \
    X(hipModuleLaunchKernel,                                                                       \
      (hip_function function, unsigned groups_x, unsigned groups_y, unsigned groups_z,             \
       unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,                   \
       hip_stream stream, void **parameters, void **extra))

/* The only one that gives no result. */
typedef const char *hip_describer(hip_enum result);

#endif

/* Compiles only if the runtime's declarations of HIP agree with AMD's header, of ROCm 5. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include "../../runtime/hip_driver.h"

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
HIP_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(name, type)                                                                      \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), type), #name);
#define SAME_FUNCTION(name, parameters) SAME_TYPE(name, hip_enum parameters)
HIP_FUNCTIONS(SAME_FUNCTION)
SAME_TYPE(hipGetErrorString, hip_describer)

_Static_assert(hipDeviceAttributeMaxBlockDimZ == hipDeviceAttributeMaxBlockDimX + 2 &&
                   hipDeviceAttributeMaxGridDimZ == hipDeviceAttributeMaxGridDimX + 2,
               "dimensions follow each other");
_Static_assert(sizeof(hipDeviceProp_t) == HIP_PROPERTIES_BYTES &&
                   offsetof(hipDeviceProp_t, gcnArchName) == HIP_PROCESSOR_OFFSET,
               "the properties");
_Static_assert((size_t)HIP_LAUNCH_PARAM_BUFFER_POINTER == HIP_EXTRA_ARGUMENTS &&
                   (size_t)HIP_LAUNCH_PARAM_BUFFER_SIZE == HIP_EXTRA_SIZE &&
                   (size_t)HIP_LAUNCH_PARAM_END == HIP_EXTRA_END,
               "the extras");

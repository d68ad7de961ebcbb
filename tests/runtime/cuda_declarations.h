/* Compiles only if the runtime's declarations of the driver API agree with NVIDIA's header.
 */
#include <cuda.h>

#include "../../runtime/cuda_driver.h"

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
CUDA_CONSTANTS(SAME_VALUE)

_Static_assert(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2 &&
                   CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2,
               "dimensions follow each other");

#define SAME_FUNCTION(name, parameters)                                                            \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), cuda_enum parameters), #name);
CUDA_FUNCTIONS(SAME_FUNCTION)
CUDA_LATER_FUNCTIONS(SAME_FUNCTION)

#define SAME_PLACE(ours, field, theirs, their_field)                                               \
    _Static_assert(offsetof(struct ours, field) == offsetof(theirs, their_field) &&                \
                       sizeof(struct ours) == sizeof(theirs),                                      \
                   #field);
SAME_PLACE(cuda_attribute, value, CUlaunchAttribute, value.programmaticStreamSerializationAllowed)
SAME_PLACE(cuda_launch, size, CUlaunchConfig, blockDimX)
SAME_PLACE(cuda_launch, shared_bytes, CUlaunchConfig, sharedMemBytes)
SAME_PLACE(cuda_launch, stream, CUlaunchConfig, hStream)
SAME_PLACE(cuda_launch, attributes, CUlaunchConfig, attrs)
SAME_PLACE(cuda_launch, attribute_count, CUlaunchConfig, numAttrs)

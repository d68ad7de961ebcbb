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

/* The stand-in for libcuda.so.1. Device 0 is an sm_75, and device 1 an sm_90. */
#ifndef TESTS_FAKE_CUDA_H
#define TESTS_FAKE_CUDA_H

#include "../../runtime/cuda_driver.h"
#include "fake_driver.h"

#define CUDA_DECLARE(name, parameters) cuda_enum name parameters;
CUDA_FUNCTIONS(CUDA_DECLARE)
CUDA_LATER_FUNCTIONS(CUDA_DECLARE)

/* How many contexts the calling thread has pushed. */
int fake_cuda_context_depth(void);

#endif

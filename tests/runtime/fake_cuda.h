/* What a test can set and see of the stand-in for libcuda.so.1. */
#ifndef TESTS_FAKE_CUDA_H
#define TESTS_FAKE_CUDA_H

#include "../../runtime/cuda_driver.h"

/* Device 0 is an sm_75, and device 1 an sm_90. */
enum {
    FAKE_DEVICES = 2,
    FAKE_MULTIPROCESSORS = 10,
    FAKE_MEMORY = 1 << 20,
    FAKE_SHARED_BYTES = 100 << 10
};

struct fake_cuda {
    /* Each call of this function fails with this result. */
    const char *failing;
    cuda_enum failure;
    /* The largest group of a function whose registers were not limited. */
    int largest_group;

    /* What is held at present. */
    int contexts, modules, buffers, streams;
    int loads, launches, waits;

    struct {
        int device, architecture, count[3], size[3], shared_bytes;
        cuda_stream stream;
        char symbol[64];
        unsigned char arguments[4096];
    } launch;
};

extern struct fake_cuda fake_cuda;

/* How many contexts the calling thread has pushed. */
int fake_cuda_context_depth(void);

#endif

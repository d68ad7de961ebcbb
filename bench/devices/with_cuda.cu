#include "bench.h"

#define GLOBAL
#define HELPER static __device__
#define __kernel __global__
#define __groupshared __shared__
#define ls_local_id(d) ((int)((d) ? threadIdx.y : threadIdx.x))
#define ls_group_id(d) ((int)((d) ? blockIdx.y : blockIdx.x))
#define ls_global_id(d) (ls_group_id(d) * (int)((d) ? blockDim.y : blockDim.x) + ls_local_id(d))
#define ls_barrier __syncthreads
#define ls_atomic_add atomicAdd
#define ls_rsqrt rsqrtf
#include "kernels.h"

static void check(cudaError_t result) {
    if (result != cudaSuccess) fail(cudaGetErrorString(result));
}

void open_device(const char *) { check(cudaSetDevice(0)); }

void *new_buffer(const void *contents, size_t bytes) {
    void *buffer;
    check(cudaMalloc(&buffer, bytes));
    check(cudaMemcpy(buffer, contents, bytes, cudaMemcpyDefault));
    return buffer;
}

void read_and_free(void *contents, void *buffer, size_t bytes) {
    check(cudaMemcpy(contents, buffer, bytes, cudaMemcpyDefault));
    check(cudaFree(buffer));
}

void launch(const struct job *job) {
    dim3 group(job->group[0], job->group[1]), groups(job->items[0] / group.x, job->items[1] / group.y);
#define LAUNCH(name, type, shape)                                                                  \
    if (job->kernel == KERNEL_##name) name<<<groups, group>>>(job->n, (type *)job->a, (type *)job->b, (type *)job->out);
    KERNELS(LAUNCH)
    check(cudaPeekAtLastError());
}

void wait_for_device(void) { check(cudaDeviceSynchronize()); }

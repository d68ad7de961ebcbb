#include "bench.h"

#include <cuda.h>

#define GLOBAL
#define HELPER static __device__
#define __kernel __global__
#define __groupshared __shared__
#define ls_local_id(d) ((int)((d) ? threadIdx.y : threadIdx.x))
#define ls_group_id(d) ((int)((d) ? blockIdx.y : blockIdx.x))
#define ls_local_size(d) ((int)((d) ? blockDim.y : blockDim.x))
#define ls_global_id(d) (ls_group_id(d) * ls_local_size(d) + ls_local_id(d))
#define ls_global_size(d) ((int)((d) ? gridDim.y : gridDim.x) * ls_local_size(d))
#define ls_lane() (ls_local_id(0) % 32)
#define ls_barrier __syncthreads
#define ls_atomic_add atomicAdd
#define ls_rsqrt rsqrtf

static __device__ int ls_reduce_add(int x) {
    for (int step = 16; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
    return x;
}

#include "kernels.h"

static void check(cudaError_t result) {
    if (result != cudaSuccess) fail(cudaGetErrorString(result));
}

static decltype(&cuLaunchKernel) launch_kernel;
static cudaFunction_t functions[KERNEL_COUNT];

void open_device(const char *) {
    check(cudaSetDevice(0));
    check(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch_kernel, 12000,
                                           cudaEnableLegacyStream));
#define FIND(name, ...) check(cudaGetFuncBySymbol(&functions[KERNEL_##name], (void *)name));
    KERNELS(FIND)
}

void *new_buffer(const void *contents, size_t bytes) {
    void *buffer;
    check(cudaMalloc(&buffer, bytes));
    check(cudaMemcpy(buffer, contents, bytes, cudaMemcpyDefault));
    return buffer;
}

void read_buffer(void *contents, void *buffer, size_t bytes) {
    check(cudaMemcpy(contents, buffer, bytes, cudaMemcpyDefault));
}

void free_buffer(void *buffer) { check(cudaFree(buffer)); }

/* Through the driver, which costs less than <<<>>>. */
void launch(const struct job *job) {
    void *arguments[] = {(void *)&job->n, (void *)&job->a, (void *)&job->b, (void *)&job->out};
    const int *group = job->group;
    if (launch_kernel(functions[job->kernel], job->items[0] / group[0], job->items[1] / group[1], 1,
                      group[0], group[1], 1, 0, NULL, arguments, NULL))
        fail("cuLaunchKernel failed");
}

void wait_for_device(void) { check(cudaDeviceSynchronize()); }

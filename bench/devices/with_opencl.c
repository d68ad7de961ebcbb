#include "bench.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <unistd.h>

static const char *source = "#define GLOBAL __global\n"
                            "#define HELPER static\n"
                            "#define __groupshared __local\n"
                            "#define ls_global_id(d) ((int)get_global_id(d))\n"
                            "#define ls_local_id(d) ((int)get_local_id(d))\n"
                            "#define ls_group_id(d) ((int)get_group_id(d))\n"
                            "#define ls_barrier() barrier(CLK_LOCAL_MEM_FENCE)\n"
                            "#define ls_atomic_add atomic_add\n"
                            "#define ls_rsqrt rsqrt\n"
                            "#define fabsf fabs\n"
                            "#define sqrtf sqrt\n"
                            "#define expf exp\n"
                            "#define logf log\n"
                            "#include \"kernels.h\"\n";

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernels[KERNEL_COUNT];

#define CHECK(call) ((call) == CL_SUCCESS ? (void)0 : fail(#call " failed"))

void open_device(const char *folder) {
    cl_platform_id platform;
    cl_device_id device;
    CHECK(chdir(folder));
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "-I .", NULL, NULL));
}

void *new_buffer(const void *contents, size_t bytes) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, (void *)contents, NULL);
}

void read_buffer(void *contents, void *buffer, size_t bytes) {
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL));
}

void free_buffer(void *buffer) { CHECK(clReleaseMemObject(buffer)); }

void launch(const struct job *job) {
    if (!kernels[job->kernel]) kernels[job->kernel] = clCreateKernel(program, job->name, NULL);
    cl_kernel kernel = kernels[job->kernel];
    void *const buffers[] = {job->a, job->b, job->out};
    CHECK(clSetKernelArg(kernel, 0, sizeof job->n, &job->n));
    for (int i = 0; i < 3; i++) CHECK(clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &buffers[i]));
    const size_t items[] = {job->items[0], job->items[1]}, group[] = {job->group[0], job->group[1]};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, items, group, 0, NULL, NULL));
}

void wait_for_device(void) { CHECK(clFinish(queue)); }

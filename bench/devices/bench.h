/* What main.c needs of each way to run the kernels. */
#ifndef BENCH_DEVICES_H
#define BENCH_DEVICES_H

#include <stddef.h>

/* OpenCL has no atomics on floats. */
#ifdef ON_GPU
#define GPU_KERNELS(X) X(tally, float, LINE, 8, 4)
#else
#define GPU_KERNELS(X)
#endif

/* The name, the element type, and the shape of the grid (see main.c); then, for the mean work-item,
 * the bytes that must move and roughly its floating-point operations. */
#define KERNELS(X)                                                                                 \
    X(empty, int, FEW_GROUPS, 0, 0)                                                                \
    X(launch_only, int, FEW_GROUPS, 0, 0)                                                          \
    X(saxpy, float, LINE, 12, 2)                                                                   \
    X(gray, unsigned char, LINE, 4, 0)                                                             \
    X(blend, unsigned char, LINE, 3, 0)                                                            \
    X(reduce, float, LINE, 4, 1)                                                                   \
    X(scan, int, LINE, 8, 0)                                                                       \
    X(histogram, int, SIXTEENTHS, 64, 0)                                                           \
    X(matmul_naive, float, SMALL_SQUARE, 12, 2 * n)                                                \
    X(matmul_tiled, float, SMALL_SQUARE, 12, 2 * n)                                                \
    X(transpose, float, SQUARE, 8, 0)                                                              \
    X(stencil, float, SQUARE, 8, 6)                                                                \
    X(mandelbrot, int, SQUARE, 4, 300)                                                             \
    X(nbody, float, SHORT_LINE, 12, 13 * n)                                                        \
    X(black_scholes, float, LINE, 12, 60)                                                          \
    GPU_KERNELS(X)

#define KERNEL_NUMBER(name, ...) KERNEL_##name,
enum kernel { KERNELS(KERNEL_NUMBER) KERNEL_COUNT };

struct job {
    enum kernel kernel;
    const char *name;
    int n, items[2], group[2];
    void *a, *b, *out;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Each ends the program if it fails. `folder` holds kernels.h. */
void open_device(const char *folder);
void *new_buffer(const void *contents, size_t bytes);
void read_and_free(void *contents, void *buffer, size_t bytes);
void launch(const struct job *job);
void wait_for_device(void);

void start_timing(void);
double seconds_until_done(void);
/* At the device's limits, or 0 if those are not known. */
double least_seconds(double bytes, double operations);

void fail(const char *reason);

#ifdef __cplusplus
}
#endif

#endif

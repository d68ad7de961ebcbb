/* What main.c needs of each way to run the kernels. */
#ifndef BENCH_DEVICES_H
#define BENCH_DEVICES_H

#include <stddef.h>

#ifdef ON_GPU
#define GPU_KERNELS(X)                                                                             \
    X(strided_saxpy, float, SIXTEENTHS, 192, 32)                                                   \
    X(strided_invert, unsigned char, LINE, 2, 0)                                                   \
    X(strided_sum, int, SIXTEENTHS, 64, 0)                                                         \
    X(daxpy, double, HALF_LINE, 24, 2)                                                             \
    X(add_bias, float, LINE, 8, 2)                                                                 \
    X(gelu, float, LINE, 8, 30)                                                                    \
    X(rotate, float, HALF_LINE, 20, 40)                                                            \
    X(hash, unsigned, LINE, 8, 0)                                                                  \
    X(brighten, unsigned char, LINE, 8, 0)                                                         \
    X(sobel, unsigned char, SQUARE, 2, 0)                                                          \
    X(life, unsigned char, SQUARE, 2, 0)                                                           \
    X(blur, float, SQUARE, 8, 50)                                                                  \
    X(resize, float, SQUARE, 6, 12)                                                                \
    X(fir, float, LINE, 8, 62)                                                                     \
    X(naive_transpose, float, SQUARE, 8, 0)                                                        \
    X(dot, float, LINE, 8, 2)                                                                      \
    X(gang_sum, int, LINE, 4, 0)                                                                   \
    X(softmax, float, ROWS, n / 32, n / 8)                                                         \
    X(matvec, float, COLUMN, 4 * n, 2 * n)                                                         \
    X(nearest, float, LINE, 12, 192)                                                               \
    X(search, int, SIXTEENTHS, 8, 0)                                                               \
    X(sparse, int, SIXTEENTHS, 72, 0)                                                              \
    X(count_keys, int, LINE, 4, 0)                                                                 \
    X(tally, float, LINE, 8, 4)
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
void read_buffer(void *contents, void *buffer, size_t bytes);
void free_buffer(void *buffer);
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

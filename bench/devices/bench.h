/* What main.c needs of each way to run the kernels. */
#ifndef BENCH_DEVICES_H
#define BENCH_DEVICES_H

#include <stddef.h>

/* The name, the element type, and the shape of the grid (see main.c). */
#define KERNELS(X)                                                                                 \
    X(empty, int, FEW_GROUPS)                                                                      \
    X(saxpy, float, LINE)                                                                          \
    X(gray, unsigned char, LINE)                                                                   \
    X(blend, unsigned char, LINE)                                                                  \
    X(reduce, float, LINE)                                                                         \
    X(scan, int, LINE)                                                                             \
    X(histogram, int, SIXTEENTHS)                                                                  \
    X(matmul_naive, float, SMALL_SQUARE)                                                           \
    X(matmul_tiled, float, SMALL_SQUARE)                                                           \
    X(transpose, float, SQUARE)                                                                    \
    X(stencil, float, SQUARE)                                                                      \
    X(mandelbrot, int, SQUARE)                                                                     \
    X(nbody, float, SHORT_LINE)                                                                    \
    X(black_scholes, float, LINE)

#define KERNEL_NUMBER(name, type, shape) KERNEL_##name,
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

void fail(const char *reason);

#ifdef __cplusplus
}
#endif

#endif

/* What a kernel's data.c and the driver offer each other. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Defined by data.c. bench_run is called many times and must give the same output each time. */
void bench_setup(bool large);
void bench_run(void);

enum bench_type { BENCH_U8, BENCH_I32, BENCH_F32, BENCH_F64 };

/* An element matches if |got - want| <= abs + rel * |want|; a share `outliers` may miss that.
 * No allowance covers a NaN, an element left unwritten, or one written that plain C leaves alone.
 */
struct bench_tolerance {
    double abs, rel, outliers;
};
#define BENCH_EXACT ((struct bench_tolerance){0})
#define BENCH_WITHIN(...) ((struct bench_tolerance){__VA_ARGS__})

/* Buffers are aligned to 64 bytes, checked for overruns, and live until the program ends. */
void *bench_alloc(size_t bytes);
void *bench_output(enum bench_type type, size_t count, struct bench_tolerance tolerance);

/* One seeded stream, the same in every build. */
uint32_t bench_random(void);
float bench_uniform(float lo, float hi);
float *bench_floats(size_t count, float lo, float hi);
uint8_t *bench_bytes(size_t count);

#endif

/* The checks are built once for each precision, with IS_FLOAT as 1 or 0. */
#ifndef SUBJECTS_H
#define SUBJECTS_H

#define _GNU_SOURCE
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

#ifndef IS_FLOAT
#define IS_FLOAT 1
#endif

#if IS_FLOAT
typedef float real;
typedef uint32_t word;
#define F(name) name##f
#define LIMIT(name) FLT_##name
#else
typedef double real;
typedef uint64_t word;
#define F(name) name
#define LIMIT(name) DBL_##name
#endif

/* Evaluates an expression on `count` sets of operands. */
typedef void batch(int count, const real *xs, const real *ys, const real *zs, real *results);

#define DEFINE_BATCH(symbol, loop, expression)                                                     \
    void symbol(int count, const real *xs, const real *ys, const real *zs, real *results) {        \
        loop {                                                                                     \
            __attribute__((unused)) real x = xs[i], y = ys[i], z = zs[i], other;                   \
            __attribute__((unused)) int integer;                                                   \
            results[i] = (real)(expression);                                                       \
        }                                                                                          \
    }

#define EXACT(name, ...) batch spmd_##name;
#define APPROXIMATE(name, ...) batch spmd_##name;
#include "subjects.def"

#endif

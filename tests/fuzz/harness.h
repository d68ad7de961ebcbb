/* What generated programs may use. harness.c is always plain C. */
#ifndef HARNESS_H
#define HARNESS_H

#include <lockstep.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* It has no padding, so all its bytes can be compared. */
struct record {
    double d;
    float x;
    int32_t k;
    uint8_t pair[2];
    int8_t c;
    uint8_t b;
    uint16_t s, t;
    uint32_t low : 5;
    int32_t middle : 11;
    uint32_t high : 16;
    uint32_t last;
};

enum element { INTEGER, BOOLEAN, FLOAT, DOUBLE, RECORD };
enum contents { ANY, SMALL, PERMUTATION };

/* An array with a guard page at one end. Within a trial, one `key` gives one array. */
void *guarded_array(int key, enum element element, size_t size, long length, enum contents contents,
                    int is_writable);

#define ELEMENT(type)                                                                              \
    _Generic((type *)0,                                                                            \
        _Bool *: BOOLEAN,                                                                          \
        float *: FLOAT,                                                                            \
        double *: DOUBLE,                                                                          \
        struct record *: RECORD,                                                                   \
        default: INTEGER)
#define ARRAY(key, type, ...) guarded_array(key, ELEMENT(type), sizeof(type), __VA_ARGS__)
#define IN(key, type, length) ARRAY(key, type, length, ANY, 0)
#define SHUFFLED(key, type, length) ARRAY(key, type, length, PERMUTATION, 0)
#define OUT(key, type, length) ARRAY(key, type, length, ANY, 1)
#define COUNTS(key, type, length) ARRAY(key, type, length, SMALL, 1)

void observe_integer(uint64_t value);
void observe_float(double value);
/* Its calls may come in any order. */
void tally(uint32_t value);
uint32_t scramble(uint32_t value);
uint32_t sum_varargs(int count, ...);

#define CLAMPED(x, length) ((int)(x) < 0 ? 0 : (int)(x) >= (length) ? (length) - 1 : (int)(x))
#define TRUNCATED(type, x, limit)                                                                  \
    ({                                                                                             \
        __auto_type whole = (x);                                                                   \
        whole > ((type) - 1 < 0 ? -(limit) : 0) && whole < (limit) ? (type)whole : 3;              \
    })

/* A trial has n = width * height iterations, and q is from 0 to 70. */
typedef void program(int n, int width, int height, int q, int64_t wide, float scale);
void run_program(long seed, program *run);

#define PROGRAM(seed, call)                                                                        \
    static void p##seed(int n, int width, int height, int q, int64_t wide, float scale) { call; }  \
    __attribute__((constructor)) static void run_##seed(void) { run_program(seed, p##seed); }

#endif

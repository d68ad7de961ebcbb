/* Memory that is freed all at once, and growing arrays in it. */
#ifndef LOCKSTEP_ARENA_H
#define LOCKSTEP_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Zero is an empty arena. */
struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
};

/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t bytes);
void arena_free(struct arena *arena);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#define new_array(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* A growing array; zero is an empty one. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        unsigned count, capacity;                                                                  \
    }

void *arena_grow(struct arena *arena, const void *items, unsigned count, unsigned *capacity,
                 size_t item_size);

#define push(arena, array, ...)                                                                    \
    do {                                                                                           \
        __typeof__(*(array).at) pushed_ = __VA_ARGS__;                                             \
        if ((array).count == (array).capacity)                                                     \
            (array).at = (__typeof__((array).at))arena_grow(arena, (const void *)(array).at,       \
                                                            (array).count, &(array).capacity,      \
                                                            sizeof(__typeof__(pushed_)));          \
        (array).at[(array).count++] = pushed_;                                                     \
    } while (0)

/* Declares `item` as a pointer to each element. The array must not grow meanwhile. */
#define for_each(item, array)                                                                      \
    for (__typeof__(&*(array).at) item = (array).at; item && item < (array).at + (array).count;    \
         item++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif

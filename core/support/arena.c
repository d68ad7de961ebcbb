#include "support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 * 1024 };

struct arena_chunk {
    struct arena_chunk *older;
    max_align_t data[];
};

void *arena_alloc(struct arena *arena, size_t bytes) {
    bytes = (bytes / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (bytes > arena->left) {
        size_t size = MAX(bytes, CHUNK_BYTES);
        struct arena_chunk *chunk = calloc(1, sizeof *chunk + size);
        if (!chunk) abort(); /* as LLVM and both compilers do */
        chunk->older = arena->chunks;
        *arena = (struct arena){chunk, (char *)chunk->data, size};
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void arena_free(struct arena *arena) {
    for (struct arena_chunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
    *arena = (struct arena){0};
}

void *arena_grow(struct arena *arena, const void *items, unsigned count, unsigned *capacity,
                 size_t item_size) {
    *capacity = count ? 2 * count : 4;
    void *larger = arena_alloc(arena, *capacity * item_size);
    if (count) memcpy(larger, items, count * item_size);
    return larger;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

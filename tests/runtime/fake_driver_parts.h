/* What the stand-in drivers have in common. Each includes this once. */
#include "fake_driver.h"

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fake_driver fake = {.largest_group = 1024}; // NOLINT(misc-definitions-in-headers)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(const int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define BEGIN(is_allowed, refusal)                                                                 \
    __attribute__((cleanup(unlock), unused)) const int locked = pthread_mutex_lock(&lock);         \
    if (fake.failing && strcmp(fake.failing, __func__) == 0) return fake.failure;                  \
    if (!(is_allowed)) return refusal

static struct buffer {
    char *at;
    size_t bytes;
} buffers[64];

/* With null, a free place. */
static struct buffer *buffer_at(const char *address) {
    for (struct buffer *buffer = buffers; buffer < buffers + sizeof buffers / sizeof *buffers;
         buffer++)
        if (address ? (uintptr_t)address - (uintptr_t)buffer->at < buffer->bytes : !buffer->at)
            return buffer;
    return NULL;
}

static bool overruns(const char *address, size_t bytes) {
    const struct buffer *buffer = buffer_at(address);
    return buffer && bytes > (size_t)(buffer->at + buffer->bytes - address);
}

static void *new_buffer(size_t bytes) {
    struct buffer *buffer = buffer_at(NULL);
    if (!buffer || bytes > FAKE_MEMORY) return NULL;
    *buffer = (struct buffer){calloc(1, bytes), bytes};
    fake.buffers++;
    return buffer->at;
}

static bool free_buffer(void *address) {
    struct buffer *buffer = buffer_at(address);
    if (!buffer || buffer->at != address) return false;
    free(buffer->at);
    *buffer = (struct buffer){0};
    fake.buffers--;
    return true;
}

static bool fill_buffer(void *to, int byte, size_t bytes) {
    return buffer_at(to) && !overruns(to, bytes) && memset(to, byte, bytes);
}

static bool copy_buffer(void *to, const void *from, size_t bytes) {
    return !overruns(to, bytes) && !overruns(from, bytes) && memcpy(to, from, bytes);
}

/* `grid` has the numbers of groups, and then their size. */
static void note_launch(int device, int architecture, const char *symbol, const unsigned grid[6],
                        unsigned shared_bytes, void *stream) {
    fake.launch = (struct fake_launch){device, architecture, .shared_bytes = (int)shared_bytes,
                                       .stream = stream};
    memcpy(fake.launch.count, grid, sizeof fake.launch.count);
    memcpy(fake.launch.size, grid + 3, sizeof fake.launch.size);
    snprintf(fake.launch.symbol, sizeof fake.launch.symbol, "%s", symbol);
    fake.launches++;
}

/* Each program checks itself on the default device, and prints "ok". */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "../../runtime/expect.h"

#include <stdint.h>

static ls_device *device;

static inline void open_device(void) { EXPECT((device = ls_device_open(NULL))); }
static inline int is_on_cpu(void) { return strcmp(ls_device_name(device), "cpu") == 0; }

static inline int finish(void) {
    EXPECT_OK(ls_device_close(device));
    puts("ok");
    return 0;
}

static inline void *upload(const void *from, size_t bytes) {
    void *buffer = ls_alloc(device, bytes);
    EXPECT(buffer);
    EXPECT_OK(ls_copy(device, buffer, from, bytes));
    return buffer;
}

/* Frees the buffer too. */
static inline void download(void *to, void *buffer, size_t bytes) {
    EXPECT_OK(ls_copy(device, to, buffer, bytes));
    EXPECT_OK(ls_free(device, buffer));
}

/* Runs `call` with `data` as a copy of the array on the device, and copies the array back. */
#define RUN(array, grid, call)                                                                     \
    do {                                                                                           \
        __typeof__(&*(array)) data = upload(array, sizeof(array));                                 \
        EXPECT_OK(ls_launch(device, grid, call));                                                  \
        download(array, data, sizeof(array));                                                      \
    } while (0)

static inline uint32_t scramble(uint32_t x) {
    x = (x + 1) * 2654435761u;
    return (x ^ x >> 15) * 2246822519u >> 8;
}

#endif

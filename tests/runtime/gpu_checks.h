/* What must hold for any maker's GPU, against its stand-in driver. */
#ifndef TESTS_GPU_CHECKS_H
#define TESTS_GPU_CHECKS_H

#include "expect.h"
#include "fake_driver.h"

#include <pthread.h>

/* The test defines it. */
static ls_status launch_any_kernel(ls_device *device, ls_grid grid);

static void expect_default(const char *name) {
    ls_device *device = ls_device_open(NULL);
    EXPECT(device && strcmp(ls_device_name(device), name) == 0);
    EXPECT_OK(ls_device_close(device));
}

static void check_buffers(ls_device *device) {
    char text[8] = "", *buffer = ls_alloc(device, 8), *empty = ls_alloc(device, 0);
    EXPECT(buffer && empty);
    EXPECT_OK(ls_copy(device, buffer, "abcdefg", 8));
    EXPECT_OK(ls_fill(device, buffer + 2, '-', 3));
    int waits = fake.waits;
    EXPECT_OK(ls_copy(device, text, buffer, 8));
    EXPECT(strcmp(text, "ab---fg") == 0 && fake.waits > waits);
    EXPECT_FAILS(ls_fill(device, buffer + 2, 0, 7), LS_ERROR_ARGUMENT, "cannot fill 7 bytes");
    EXPECT_FAILS(ls_free(device, buffer + 1), LS_ERROR_ARGUMENT, "cannot free");
    EXPECT_FAILS(ls_alloc(device, FAKE_MEMORY + 1), NULL, "out of memory");
    EXPECT_OK(ls_free(device, buffer));
    EXPECT_OK(ls_free(device, empty));
}

/* Returns whether every call succeeded. */
static int use_everything(ls_device *device) {
    char byte, *buffer = ls_alloc(device, 1);
    ls_grid grid = ls_grid1(1, 1);
    grid.stream = ls_stream_open(device);
    grid.shared_bytes = FAKE_SHARED_BYTES;
    int works = buffer && grid.stream && !ls_fill(device, buffer, 0, 1) &&
                !launch_any_kernel(device, grid) && !ls_stream_wait(grid.stream) &&
                !ls_copy(device, &byte, buffer, 1);
    if (fake.failing) fake.failing = NULL;
    return !ls_free(device, buffer) && !ls_stream_close(grid.stream) && works;
}

/* A failure of each call is reported, and leaves the device fit for use. */
static void check_failures_of(const char *name, const char *interface, const char *const *calls,
                              int count) {
    for (int i = 0; i < count; i++) {
        fake.failing = calls[i];
        fake.failure = 990 + i;
        ls_device *device = ls_device_open(name);
        EXPECT(!device || !use_everything(device));
        char number[32];
        snprintf(number, sizeof number, "(%s error %d)", interface, 990 + i);
        EXPECT_MESSAGE(number);
        EXPECT(!device || use_everything(device));
        EXPECT_OK(ls_device_close(device));
    }
}

static void *use_from_thread(void *device) {
    EXPECT(strcmp(ls_last_error(), "no error") == 0);
    for (int i = 0; i < 100; i++) EXPECT(use_everything(device));
    return NULL;
}

static void check_threads(const char *name) {
    ls_device *device = ls_device_open(name);
    int loads = fake.loads;
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, use_from_thread, device);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    EXPECT(fake.loads == loads + 1);
    EXPECT_OK(ls_device_close(device));
}

#endif

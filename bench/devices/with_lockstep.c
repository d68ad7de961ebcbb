#include "bench.h"

#include <lockstep.h>
#include <math.h>
#include <stdlib.h>

#define GLOBAL
#define HELPER static
#include "kernels.h"

static ls_device *device;

static void check(int succeeded) {
    if (!succeeded) fail(ls_last_error());
}

void open_device(const char *folder) { check((device = ls_device_open(NULL)) != NULL); }

void *new_buffer(const void *contents, size_t bytes) {
    void *buffer = ls_alloc(device, bytes);
    check(buffer && ls_copy(device, buffer, contents, bytes) == LS_OK);
    return buffer;
}

void read_buffer(void *contents, void *buffer, size_t bytes) {
    check(ls_copy(device, contents, buffer, bytes) == LS_OK);
}

void free_buffer(void *buffer) { check(ls_free(device, buffer) == LS_OK); }

void launch(const struct job *job) {
    ls_grid grid = ls_grid2(job->items[0], job->items[1], job->group[0], job->group[1]);
#define LAUNCH(name, ...)                                                                          \
    if (job->kernel == KERNEL_##name)                                                              \
        check(ls_launch(device, grid, name(job->n, job->a, job->b, job->out)) == LS_OK);
    KERNELS(LAUNCH)
}

void wait_for_device(void) { check(ls_wait(device) == LS_OK); }

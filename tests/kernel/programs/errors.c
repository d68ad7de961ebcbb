/* Each bad call gets a status and a message, and the device still works afterwards.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/errors.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <limits.h>

__kernel void number(int *out) { out[ls_global_id(0)] = ls_global_id(0); }

/* The groups' work-items go by their data, so the compiler cannot tell. */
__kernel void disagree(int *data) {
    if (data[ls_global_id(0)] & 1) {
        ls_barrier();
        data[ls_global_id(0)] = 1;
    } else {
        data[ls_global_id(0)] = 2;
        ls_barrier();
    }
}

static void check_devices(void) {
    EXPECT_FAILS(ls_device_open("abacus"), NULL, "unknown device 'abacus'");
    EXPECT_FAILS(ls_device_open("cuda:"), NULL, "unknown device");
    EXPECT_FAILS(ls_device_open("cuda:-1"), NULL, "unknown device");
    EXPECT_FAILS(ls_device_open("cuda:99999999999"), NULL, "unknown device");
    EXPECT_FAILS(ls_device_open("cuda:4000"), NULL, "cannot open 'cuda:4000'");
    EXPECT_FAILS(ls_device_open("cpu:1"), NULL, "one CPU");
    EXPECT_FAILS(ls_device_open("hip:4000"), NULL, "cannot open 'hip:4000'");
    EXPECT_FAILS(ls_alloc(NULL, 1), NULL, "device is null");
    EXPECT_FAILS(ls_wait(NULL), LS_ERROR_ARGUMENT, "device is null");
    EXPECT_FAILS(ls_alloc(device, (size_t)1 << 50), NULL, "out of memory");
    EXPECT_FAILS(ls_fill(device, NULL, 0, 1), LS_ERROR_ARGUMENT, "buffer is null");
    EXPECT_FAILS(ls_copy(device, NULL, "", 1), LS_ERROR_ARGUMENT, "destination is null");
    EXPECT(ls_free(device, NULL) == LS_OK && ls_copy(device, NULL, NULL, 0) == LS_OK &&
           ls_device_close(NULL) == LS_OK);
}

static void check_grids(void) {
    const struct {
        ls_grid grid;
        ls_status status;
        const char *message;
    } grids[] = {
        {ls_grid1(-1, 1), LS_ERROR_ARGUMENT, "grid in x is negative"},
        {ls_grid2(1, 1, 1, -1), LS_ERROR_ARGUMENT, "group in y is negative"},
        {ls_grid1(1, 1025), LS_ERROR_LIMIT, "1025 x 1 x 1"},
        {ls_grid2(1, 1, 33, 32), LS_ERROR_LIMIT, "too large"},
        {ls_grid3(1, 1, 1, LLONG_MAX, LLONG_MAX, 2), LS_ERROR_LIMIT, "too large"},
        {ls_grid1(INT_MAX, 256), LS_ERROR_LIMIT, "too large"},
        {ls_grid2(1, LLONG_MAX, 0, 0), LS_ERROR_LIMIT, "in y is too large"},
        {{{1, 1, 1}, {1, 1, 1}, 1 << 20, NULL}, LS_ERROR_LIMIT, "shared memory"},
        {{{1, 1, 1}, {1, 1, 1}, SIZE_MAX, NULL}, LS_ERROR_LIMIT, "shared memory"},
    };
    for (int i = 0; i < COUNT(grids); i++)
        EXPECT_FAILS(ls_launch(device, grids[i].grid, number(NULL)), grids[i].status,
                     grids[i].message);
    EXPECT_FAILS(ls_launch(NULL, ls_grid1(1, 1), number(NULL)), LS_ERROR_ARGUMENT,
                 "device is null");
    EXPECT_FAILS(ls_launch(device, ls_grid1(1, 1), fflush(stdout)), LS_ERROR_ARGUMENT,
                 "not a call of a __kernel");
    EXPECT_OK(ls_launch(device, ls_grid3(5, 0, 5, 1, 1, 1), number(NULL)));
}

int main(void) {
    static int numbers[1024];
    open_device();
    check_devices();
    check_grids();
    RUN(numbers, ls_grid1(1024, 1024), number(data));
    for (int i = 0; i < COUNT(numbers); i++) EXPECT_AT(i, numbers[i], i);
    if (is_on_cpu())
        EXPECT_FAILS(ls_launch(device, ls_grid1(64, 64), disagree(numbers)), LS_ERROR_FAULT,
                     "'disagree' wait at different barriers");
    return finish();
}

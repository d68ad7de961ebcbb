/* A kernel that fails on a GPU gives a status, and the program goes on, on the CPU. */
#include "../programs/harness.h"

#include <assert.h>

__kernel void store(int *place, int value) {
    assert(value > 0);
    *place = value;
}

int main(int count, char **words) {
    open_device();
    int is_assertion = count > 1 && strcmp(words[1], "assert") == 0, value = 0;
    int *place = is_assertion ? ls_alloc(device, sizeof *place) : NULL;
    EXPECT_OK(ls_launch(device, ls_grid1(1, 1), store(place, !is_assertion)));
    EXPECT_FAILS(ls_wait(device), LS_ERROR_FAULT,
                 is_assertion ? "assert" : "illegal memory access");
    if (strncmp(ls_device_name(device), "cuda", 4) == 0)
        EXPECT(ls_alloc(device, 1) == NULL && ls_device_close(device) == LS_ERROR_FAULT);
    else
        EXPECT_OK(ls_device_close(device));

    EXPECT((device = ls_device_open("cpu")));
    EXPECT(ls_launch(device, ls_grid1(1, 1), store(&value, 7)) == LS_OK && value == 7);
    return finish();
}

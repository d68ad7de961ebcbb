/* Succeeds if there is a GPU, and otherwise says why not. */
#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    ls_device *device = ls_device_open(getenv("LOCKSTEP_DEVICE") ?: "cuda");
    if (!device) printf("GPU tests skipped: %s\n", ls_last_error());
    return !device || ls_device_close(device) != LS_OK;
}

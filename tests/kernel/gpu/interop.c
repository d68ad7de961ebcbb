/* Buffers pass both ways between Lockstep and the CUDA runtime. Links the toolkit's static runtime.
 */
#include "../programs/harness.h"

int cudaMalloc(void **buffer, size_t bytes);
int cudaMemset(void *buffer, int byte, size_t bytes);
int cudaMemcpy(void *to, const void *from, size_t bytes, int direction);
int cudaFree(void *buffer);

enum { N = 1000, ANY_DIRECTION = 4 };

__kernel void add(const int *from, int *to) {
    to[ls_global_id(0)] = from[ls_global_id(0)] + ls_global_id(0);
}

int main(void) {
    static int got[N];
    int *theirs;
    EXPECT(cudaMalloc((void **)&theirs, sizeof got) == 0 && cudaMemset(theirs, 1, sizeof got) == 0);
    open_device();
    int *ours = ls_alloc(device, sizeof got);
    EXPECT_OK(ls_launch(device, ls_grid1(N, 100), add(theirs, ours)));
    EXPECT_OK(ls_launch(device, ls_grid1(N - 100, 100), add(ours, theirs + 100)));
    EXPECT(cudaMemcpy(got, ours, sizeof got, ANY_DIRECTION) == 0);
    for (int i = 0; i < N; i++) EXPECT_AT(i, got[i], 0x01010101 + i);
    EXPECT_OK(ls_free(device, ours));

    /* Their buffers outlive our device. */
    EXPECT_OK(ls_device_close(device));
    open_device();
    EXPECT_OK(ls_copy(device, got, theirs, sizeof got));
    for (int i = 100; i < N; i++) EXPECT_AT(i, got[i], 0x01010101 + 2 * (i - 100));
    EXPECT(cudaFree(theirs) == 0);
    return finish();
}

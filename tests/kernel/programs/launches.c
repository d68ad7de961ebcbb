/* Launches from several threads and streams, from a kernel's own arguments, from SPMD code and from
 * tasks; the largest shared memory; and a helper that is external.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/launches.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <pthread.h>

enum { N = 500, ROUNDS = 20, SHARED_WORDS = 15000 };

int position(void) { return ls_global_id(0); }

__kernel void step(int round, unsigned *data) {
    if (position() < N) data[position()] = data[position()] * 3 + round;
}

static void *run_chain(void *unused) {
    unsigned got[N], want = 0, *data = ls_alloc(device, sizeof got);
    ls_grid grid = ls_grid1(N, 64);
    EXPECT((grid.stream = ls_stream_open(device)));
    EXPECT_OK(ls_fill(device, data, 0, sizeof got));
    for (int round = 0; round < ROUNDS; round++, want = want * 3 + round - 1)
        EXPECT_OK(ls_launch(device, grid, step(round, data)));
    EXPECT_OK(ls_stream_wait(grid.stream));
    EXPECT_OK(ls_stream_close(grid.stream));
    download(got, data, sizeof got);
    for (int i = 0; i < N; i++) EXPECT_AT(i, got[i], want);
    return unused;
}

static void run_chain_as_task(void *context, int index, int count) {
    (void)index, (void)count;
    run_chain(context);
}

static unsigned *stepped(unsigned *data) {
    EXPECT_OK(ls_launch(device, ls_grid1(N, 0), step(5, data)));
    return data;
}

__spmd static void launch_after_loop(unsigned *values) {
    foreach (i, 0, N) values[i] = i;
    unsigned *data = upload(values, N * sizeof *values);
    EXPECT_OK(ls_launch(device, ls_grid1(N, 0), step(1, stepped(data))));
    download(values, data, N * sizeof *values);
}

__kernel void reverse(unsigned *data) {
    __groupshared char fixed[3];
    unsigned *words = ls_dynamic_shared();
    fixed[ls_local_id(0) % 3] = 1;
    for (int k = ls_local_id(0); k < SHARED_WORDS; k += ls_local_size(0)) words[k] = data[k];
    ls_barrier();
    for (int k = ls_local_id(0); k < SHARED_WORDS; k += ls_local_size(0))
        data[k] = words[SHARED_WORDS - 1 - k] + fixed[k % 3] + (uintptr_t)words % 16;
}

int main(void) {
    static unsigned values[SHARED_WORDS];
    open_device();
    pthread_t threads[3];
    for (int i = 0; i < COUNT(threads); i++)
        EXPECT(pthread_create(&threads[i], NULL, run_chain, NULL) == 0);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(&group, 4, run_chain_as_task, NULL);
    ls_sync(&group);

    launch_after_loop(values);
    for (int i = 0; i < N; i++) EXPECT_AT(i, values[i], (i * 3 + 5) * 3 + 1);

    for (int i = 0; i < SHARED_WORDS; i++) values[i] = i;
    ls_grid grid = ls_grid1(1000, 1000);
    grid.shared_bytes = sizeof values;
    RUN(values, grid, reverse(data));
    for (int i = 0; i < SHARED_WORDS; i++) EXPECT_AT(i, values[i], SHARED_WORDS - i);
    return finish();
}

/* A histogram in dynamic shared memory beside a fixed shared array; the code for work-item 0
   after the last barrier runs once for each group. Also fills and device-to-device copies. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 504
#include "../data.h"
#include "../device.h"

enum { N = 5003, BINS = 301, GROUP = 100, GROUPS = 3 };

__kernel void histogram(int n, int bins, const int *in, int *out) {
    __groupshared int seen[1];
    int *local = ls_dynamic_shared();
    int t = ls_local_id(0);
    for (int b = t; b < bins; b += ls_local_size(0)) local[b] = 0;
    if (t == 0) seen[0] = 0;
    ls_barrier();
    for (int i = ls_global_id(0); i < n; i += ls_global_size(0)) {
        ls_atomic_add(&local[in[i]], 1);
        ls_atomic_add(&seen[0], 1);
    }
    ls_barrier();
    for (int b = t; b < bins; b += ls_local_size(0)) ls_atomic_add(&out[b], local[b]);
    if (t == 0) {
        ls_atomic_add(&out[bins], seen[0]);
        ls_atomic_add(&out[bins + 1], 1);
    }
}

int main(void) {
    static int in[N], want[BINS + 3], got[BINS + 3];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    must(ls_device_name(dev) != NULL);
    for (int i = 0; i < N; i++) want[in[i] = i % 4 ? rnd() % BINS : 7]++;
    want[BINS] = N;
    want[BINS + 1] = GROUPS;
    want[BINS + 2] = 0x01010101;
    int *d_in = upload(in, sizeof in), *out = ls_alloc(dev, sizeof got),
        *copy = ls_alloc(dev, sizeof got);
    must(out != NULL && copy != NULL);
    must(ls_fill(dev, out, 0, sizeof got) == LS_OK);
    must(ls_fill(dev, out + BINS + 2, 1, sizeof *out) == LS_OK);
    ls_grid grid = ls_grid1(GROUP * GROUPS, GROUP);
    grid.shared_bytes = BINS * sizeof(int);
    must(ls_launch(dev, grid, histogram(N, BINS, d_in, out)) == LS_OK);
    must(ls_copy(dev, copy, out, sizeof got) == LS_OK);
    must(ls_copy(dev, got, copy, sizeof got) == LS_OK);
    for (int b = 0; b < BINS + 3; b++) expect("out", b, got[b], want[b]);
    ls_free(dev, d_in);
    ls_free(dev, out);
    ls_free(dev, copy);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

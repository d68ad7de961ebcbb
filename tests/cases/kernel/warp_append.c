/* Lane built-ins in a kernel, for any warp size: the lanes that have something to append take
   their places with one atomic for each warp, and sum their values with another. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 860
#include "../data.h"
#include "../device.h"

enum { N = 1001 };

__kernel void append(int n, const int *in, int *list, int *counters) {
    int i = ls_global_id(0);
    if (i >= n || in[i] % 3 == 0) return;
    uint64_t here = ls_ballot(1);
    int rank = ls_scan_add(in[i] >= 0), sum = ls_reduce_add(in[i]), base = 0;
    if (rank == 0) {
        base = ls_atomic_add(&counters[0], __builtin_popcountll(here));
        ls_atomic_add(&counters[1], sum);
    }
    list[ls_first(base) + rank] = i;
    int below = __builtin_popcountll(here & (((uint64_t)1 << ls_lane()) - 1));
    int agreed = ls_all(in[i] % 3 != 0);
    if (below != rank || !agreed || ls_lane() >= ls_gang_size()) ls_atomic_add(&counters[2], 1);
}

int main(void) {
    static int in[N], list[N], listed[N], counters[3];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    for (int i = 0; i < N; i++) in[i] = rnd() % 1000;
    int *d_in = upload(in, sizeof in), *d_list = upload(list, sizeof list),
        *d_counters = upload(counters, sizeof counters);
    must(ls_launch(dev, ls_grid1(N, 128), append(N, d_in, d_list, d_counters)) == LS_OK);
    must(ls_copy(dev, list, d_list, sizeof list) == LS_OK);
    must(ls_copy(dev, counters, d_counters, sizeof counters) == LS_OK);
    int count = 0, sum = 0;
    for (int i = 0; i < N; i++)
        if (in[i] % 3) count++, sum += in[i];
    expect("counters", 0, counters[0], count);
    expect("counters", 1, counters[1], sum);
    expect("counters", 2, counters[2], 0);
    for (int j = 0; j < count; j++) listed[(unsigned)list[j] % N]++;
    for (int i = 0; i < N; i++) expect("listed", i, listed[i], in[i] % 3 != 0);
    ls_free(dev, d_in);
    ls_free(dev, d_list);
    ls_free(dev, d_counters);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

/* Positions in a three-dimensional grid with an odd group shape, rounded up to whole groups;
   and a grid whose group size the runtime picks. Each work-item runs once. */
#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>

#include "../device.h"

enum {
    NX = 11,
    NY = 7,
    NZ = 3,
    GX = 5,
    GY = 3,
    GZ = 2,
    WX = 15,
    WY = 9,
    WZ = 4,
    CELLS = WX * WY * WZ,
    N = 1001
};
struct place {
    int runs, local[3], group[3], size[3], count[3], whole[3];
};

__kernel void locate(struct place *all) {
    struct place *p = &all[(ls_global_id(2) * WY + ls_global_id(1)) * WX + ls_global_id(0)];
    p->runs++;
    for (int d = 0; d < 3; d++) {
        p->local[d] = ls_local_id(d);
        p->group[d] = ls_group_id(d);
        p->size[d] = ls_local_size(d);
        p->count[d] = ls_group_count(d);
        p->whole[d] = ls_global_size(d);
    }
}

__kernel void picked(int n, int *good) {
    int i = ls_global_id(0);
    if (i < n)
        good[i] += i == ls_group_id(0) * ls_local_size(0) + ls_local_id(0) &&
                   ls_global_size(0) >= n && ls_global_id(1) == 0 && ls_local_size(2) == 1;
}

int main(void) {
    static struct place all[CELLS];
    static int good[N];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    struct place *d_all = upload(all, sizeof all);
    int *d_good = upload(good, sizeof good);
    must(ls_launch(dev, ls_grid3(NX, NY, NZ, GX, GY, GZ), locate(d_all)) == LS_OK);
    must(ls_launch(dev, ls_grid1(N, 0), picked(N, d_good)) == LS_OK);
    must(ls_wait(dev) == LS_OK);
    must(ls_copy(dev, all, d_all, sizeof all) == LS_OK);
    must(ls_copy(dev, good, d_good, sizeof good) == LS_OK);
    for (int i = 0; i < CELLS; i++) {
        int at[3] = {i % WX, i / WX % WY, i / WX / WY}, size[3] = {GX, GY, GZ},
            whole[3] = {WX, WY, WZ};
        expect("runs", i, all[i].runs, 1);
        for (int d = 0; d < 3; d++) {
            expect("local_id", i, all[i].local[d], at[d] % size[d]);
            expect("group_id", i, all[i].group[d], at[d] / size[d]);
            expect("local_size", i, all[i].size[d], size[d]);
            expect("group_count", i, all[i].count[d], whole[d] / size[d]);
            expect("global_size", i, all[i].whole[d], whole[d]);
        }
    }
    for (int i = 0; i < N; i++) expect("good", i, good[i], 1);
    ls_free(dev, d_all);
    ls_free(dev, d_good);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

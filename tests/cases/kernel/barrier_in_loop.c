/* Barriers inside a loop, inside a condition that is the same for a whole group but differs
   between groups; private values live across them. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEED 284
#include "../data.h"
#include "../device.h"

enum { GROUP = 96, GROUPS = 5, N = GROUP * GROUPS };

__kernel void stir(int rounds, unsigned *data) {
    __groupshared unsigned ring[GROUP];
    int t = ls_local_id(0), g = ls_group_id(0);
    unsigned mine = data[ls_global_id(0)];
    for (int r = 0; r < rounds + g; r++) {
        if ((r + g) % 3 != 0) {
            ring[t] = mine;
            ls_barrier();
            mine = mine * 3 + ring[(t + 37 + r) % GROUP];
            ls_barrier();
        } else if (t & 1) {
            mine ^= r;
        }
    }
    data[ls_global_id(0)] = mine;
}

int main(void) {
    static unsigned want[N], got[N];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    for (int i = 0; i < N; i++) want[i] = rnd();
    unsigned *data = upload(want, sizeof want);
    for (int rounds = 0; rounds < 8; rounds += 7) {
        must(ls_launch(dev, ls_grid1(N, GROUP), stir(rounds, data)) == LS_OK);
        for (int g = 0; g < GROUPS; g++)
            for (int r = 0; r < rounds + g; r++) {
                unsigned old[GROUP], *now = want + g * GROUP;
                memcpy(old, now, sizeof old);
                for (int t = 0; t < GROUP; t++)
                    now[t] = (r + g) % 3 ? old[t] * 3 + old[(t + 37 + r) % GROUP]
                                         : old[t] ^ (t & 1 ? r : 0);
            }
    }
    must(ls_copy(dev, got, data, sizeof got) == LS_OK);
    for (int i = 0; i < N; i++) expect("data", i, got[i], want[i]);
    ls_free(dev, data);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

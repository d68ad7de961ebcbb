/* foreach_active runs the active lanes alone and in order; foreach_unique gives each lane one
   turn, together with all the lanes that hold its value. `broken` prints 0. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 880
#include "../data.h"

__spmd int visit(int n, const int *key, int *log, int *logged, int *turns) {
    __varying int broken = 0;
    int used = 0;
    foreach (i, 0, n) {
        if (key[i] == 0) continue;
        foreach_active (lane) {
            if (lane != ls_lane() || ls_ballot(key[i] > 0) != (uint64_t)1 << lane) broken |= 1;
            log[used++] = i;
        }
        uint64_t threes = ls_ballot(key[i] == 3);
        foreach_unique (v, key[i]) {
            __uniform int value = v;
            if (key[i] != value) broken |= 2;
            if (value == 3 && ls_ballot(key[i] > 0) != threes) broken |= 4;
            turns[i] += 10 + value;
        }
    }
    *logged = used;
    return ls_reduce_or(broken);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int key[N], log[N], turns[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        int used = 0;
        for (int i = 0; i < N; i++) key[i] = rnd() % 6;
        int broken = visit(n, key, log, &used, turns);
        printf("%d: broken %d, %d logged, %08x %08x\n", n, broken, used, hash(log, sizeof log),
               hash(turns, sizeof turns));
    }
    return 0;
}

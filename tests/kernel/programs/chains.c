/* Each launch sees all that the one before it wrote, although a GPU may start it early.
 * RUN: %compile -O2 %isa=sse2 %s -o %t && %t
 */
#include "harness.h"

enum { CELLS = 1 << 15, TAP = 7919 };

/* Each reads its output's buffer first, so that stale values are in the caches. */
#define STEP(from, to)                                                                             \
    int i = ls_global_id(0);                                                                       \
    (to)[i] = (to)[i] * 5 + (from)[(i + TAP) % CELLS] * 3 + (from)[CELLS - 1 - i]

__kernel void step(const unsigned *from, unsigned *to) { STEP(from, to); }
__kernel void step_apart(const unsigned *restrict from, unsigned *restrict to) { STEP(from, to); }

/* One group writes long after the others have ended. */
__kernel void dawdle(unsigned *cells) {
    if (ls_global_id(0)) return;
    unsigned value = cells[0];
    for (int round = 0; round < 20000; round++) value = scramble(value);
    cells[0] = value;
}

int main(void) {
    static unsigned got[2][CELLS], want[2][CELLS];
    open_device();
    for (int i = 0; i < CELLS; i++) got[0][i] = want[0][i] = scramble(i);
    unsigned (*cells)[CELLS] = upload(got, sizeof got);
    int rounds = is_on_cpu() ? 50 : 3000;
    for (int round = 0; round < rounds; round++) {
        unsigned *from = cells[round & 1], *to = cells[~round & 1];
        ls_grid grid = ls_grid1(CELLS, 128);
        if (round % 16 == 0) EXPECT_OK(ls_launch(device, grid, dawdle(from)));
        if (round % 37 == 0) EXPECT_OK(ls_fill(device, from + 9, round, 64));
        EXPECT_OK(round % 5 ? ls_launch(device, grid, step(from, to))
                            : ls_launch(device, grid, step_apart(from, to)));
    }
    download(got, cells, sizeof got);
    for (int round = 0; round < rounds; round++) {
        unsigned *from = want[round & 1], *to = want[~round & 1];
        for (int k = 0; k < 20000 && round % 16 == 0; k++) from[0] = scramble(from[0]);
        if (round % 37 == 0) memset(from + 9, round, 64);
        for (int i = 0; i < CELLS; i++)
            to[i] = to[i] * 5 + from[(i + TAP) % CELLS] * 3 + from[CELLS - 1 - i];
    }
    EXPECT(memcmp(got, want, sizeof got) == 0);
    return finish();
}

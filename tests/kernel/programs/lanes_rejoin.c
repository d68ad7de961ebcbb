/* Which lanes run together: after branches, in loops that they leave at different times, around
 * returns and barriers, and in gangs that span rows or are not full.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/lanes_rejoin.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

enum { MARKS = 11, MOST = 2 * 100, ROUNDS = 6 };

struct marks {
    uint32_t at[MARKS], place, busywork;
};

static int item_in_group(void) {
    return (ls_local_id(2) * ls_local_size(1) + ls_local_id(1)) * ls_local_size(0) + ls_local_id(0);
}
static int item_in_grid(void) {
    return ls_group_id(0) * ls_local_size(0) * ls_local_size(1) * ls_local_size(2) +
           item_in_group();
}

/* Work whose length differs between lanes, so that a GPU lets them drift apart. */
__attribute__((noinline)) static uint32_t dawdle(uint32_t x) {
    for (uint32_t left = x % 50; left; left--) x = scramble(x);
    return x;
}

#define MARK(n) (own->at[n] = own->at[n] * 31 + (uint32_t)ls_ballot(1))

__kernel void wander(struct marks *all) {
    struct marks *own = all + item_in_grid();
    uint32_t key = scramble(item_in_grid());
    own->place = ls_lane() + 100 * ls_gang_size();
    MARK(0);
    if (key % 16 == 0) return;
    if (key & 1)
        MARK(1);
    else
        own->busywork = dawdle(key);
    MARK(2);
    if (key & 2 || dawdle(key) & 1) MARK(3);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        if (round == key % 7) {
            MARK(10);
            break;
        }
        if (key >> round & 4) continue;
        for (uint32_t turn = 0; turn < (key >> 8) % 3; turn++) MARK(4);
        MARK(5);
    }
    switch (key >> 4 & 3) {
    case 0: MARK(6); /* fall through */
    case 1: MARK(7); break;
    case 2: MARK(8); return;
    }
    ls_barrier();
    MARK(9);
}

/* Whether the work-item comes to a mark, in that round and turn. */
static int arrives(int item, int mark, uint32_t round, uint32_t turn) {
    uint32_t key = scramble(item), choice = key >> 4 & 3;
    int in_round = round < key % 7 && !(key >> round & 4);
    if (mark && key % 16 == 0) return 0;
    if (mark != 4 && (turn || (mark != 5 && mark != 10 && round))) return 0;
    const int conditions[] = {1,
                              key & 1,
                              1,
                              key & 2 || dawdle(key) & 1,
                              in_round && turn < (key >> 8) % 3,
                              in_round,
                              choice == 0,
                              choice <= 1,
                              choice == 2,
                              choice != 2,
                              round == key % 7};
    return conditions[mark];
}

static uint32_t expected_mark(int item, int group_items, int mark) {
    int first = item - item % group_items % 32, end = (item / group_items + 1) * group_items;
    uint32_t value = 0;
    for (uint32_t round = 0; round < ROUNDS; round++)
        for (uint32_t turn = 0; turn < 2; turn++) {
            uint32_t lanes = 0;
            for (int lane = 0; lane < 32 && first + lane < end; lane++)
                lanes |= (uint32_t)arrives(first + lane, mark, round, turn) << lane;
            if (arrives(item, mark, round, turn)) value = value * 31 + lanes;
        }
    return value;
}

int main(void) {
    static const int shapes[][3] = {{96, 1, 1}, {100, 1, 1}, {1, 1, 1}, {32, 3, 1}, {5, 7, 2}};
    static struct marks marks[MOST];
    open_device();
    for (int k = 0; k < COUNT(shapes); k++) {
        const int *size = shapes[k], group_items = size[0] * size[1] * size[2];
        memset(marks, 0, sizeof marks);
        RUN(marks, ls_grid3(2 * size[0], size[1], size[2], size[0], size[1], size[2]),
            wander(data));
        for (int i = 0; i < 2 * group_items; i++) {
            EXPECT_AT(i, marks[i].place, i % group_items % 32 + 3200);
            for (int mark = 0; mark < MARKS; mark++)
                EXPECT_AT(100 * i + mark, marks[i].at[mark], expected_mark(i, group_items, mark));
        }
    }
    return finish();
}

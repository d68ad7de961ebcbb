/* All that can live across a barrier: values of each type, arrays, pointers to locals, a changed
 * argument, and what the group has read; with barriers in callees, behind tests of data, and in
 * loops that a goto enters.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/across_barriers.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <stdbool.h>

enum { GROUP = 40, N = 3 * GROUP };

/* Both calls use the one array. */
static uint32_t from_neighbour(uint32_t x) {
    __groupshared uint32_t ring[GROUP];
    ring[ls_local_id(0)] = x;
    ls_barrier();
    x = ring[(ls_local_id(0) + 1) % GROUP];
    ls_barrier();
    return x;
}

static int neighbour_of(int i) { return i / GROUP * GROUP + (i + 1) % GROUP; }

struct settings {
    uint32_t weights[5];
    uint8_t shift;
};

#define BEFORE                                                                                     \
    bool flag = x & 1;                                                                             \
    int8_t narrow = (int8_t)(x >> 3);                                                              \
    double real = x % 1000 / 8.0;                                                                  \
    unsigned __int128 wide = (unsigned __int128)x << 70 | x;                                       \
    uint32_t indexed[7], unrolled[4], first = 1, second = 2, *chosen = x & 2 ? &first : &second;   \
    for (int k = 0; k < 7; k++) indexed[(k + x) % 7] = x + k;                                      \
    for (int k = 0; k < 4; k++) unrolled[k] = scramble(x + k);                                     \
    s.weights[x % 5] += x
#define AFTER                                                                                      \
    (*chosen += y, flag + narrow + (uint32_t)(real * 8) + (uint32_t)(wide >> 72) +                 \
                       indexed[y % 7] + (unrolled[0] ^ unrolled[3]) + first * 3 + second +         \
                       (s.weights[y % 5] >> s.shift))

__kernel void carry(struct settings s, uint32_t *data) {
    uint32_t x = data[ls_global_id(0)];
    BEFORE;
    uint32_t y = from_neighbour(from_neighbour(x));
    data[ls_global_id(0)] = AFTER;
}

static uint32_t carried(struct settings s, uint32_t x, uint32_t y) {
    BEFORE;
    return AFTER;
}

/* The group goes round until no work-item has changed. */
__kernel void spread_maximum(uint32_t *data) {
    __groupshared int changes;
    uint32_t own = data[ls_global_id(0)];
    for (int seen = 1; seen;) {
        if (ls_local_id(0) == 0) changes = 0;
        uint32_t other = from_neighbour(own);
        if (other > own) ls_atomic_add(&changes, 1);
        if (other > own) own = other;
        ls_barrier();
        seen = changes;
        ls_barrier();
    }
    data[ls_global_id(0)] = own;
}

/* Each work-item has its own count and its own way in, but a group's agree. */
__kernel void agree(const uint32_t *counts, uint32_t *data) {
    int i = ls_global_id(0);
    uint32_t x = data[i], left = counts[i];
    if (left & 1) goto middle;
    while (left) {
        x = from_neighbour(x) + 1;
        left--;
    middle:
        x = 3 * from_neighbour(x) + left--;
    }
    data[i] = x;
}

/* A count from a loop that lanes leave at different times, and work that ends in a return. */
__kernel void stagger(uint32_t *data) {
    int i = ls_global_id(0);
    uint32_t steps = 0;
    while (steps < data[i] % 5) steps++;
    if (i % GROUP >= 37) {
        data[i] = 77;
        return;
    }
    ls_barrier();
    data[i] = steps;
}

#define PASS_IF(bit)                                                                               \
    if (ls_group_id(0) * 37 >> (bit) & 1) x = from_neighbour(x) * 2 + (bit)

__kernel void chain(uint32_t *data) {
    uint32_t x = ls_global_id(0);
    PASS_IF(0);
    PASS_IF(1);
    PASS_IF(2);
    PASS_IF(3);
    PASS_IF(5);
    PASS_IF(6);
    data[ls_global_id(0)] = x;
}

static void refill(uint32_t *values) {
    for (int i = 0; i < N; i++) values[i] = scramble(i);
}

static void check_agree(uint32_t *got) {
    uint32_t counts[N];
    for (int i = 0; i < N; i++) counts[i] = i / GROUP * 3;
    uint32_t *on_device = upload(counts, sizeof counts), *data = upload(got, sizeof counts);
    EXPECT_OK(ls_launch(device, ls_grid1(N, GROUP), agree(on_device, data)));
    download(got, data, sizeof counts);
    download(counts, on_device, sizeof counts);
    for (int i = 0; i < N; i++) {
        uint32_t x = scramble(i / GROUP * GROUP + (i + counts[i]) % GROUP);
        for (uint32_t left = counts[i]; left; left--) x = left & 1 ? 3 * x + left : x + 1;
        EXPECT_AT(i, got[i], x);
    }
}

/* Each value is cheap enough to compute again, from the last one and the group's counter. */
__kernel void hand_on(int rounds, uint32_t *cells) {
    for (int round = 0; round < rounds; round++) {
        int first = ls_local_id(0) * 7 + round;
        ls_barrier();
        int second = first * rounds;
        ls_barrier();
        cells[ls_global_id(0)] = second;
    }
}

int main(void) {
    static uint32_t got[N];
    const struct settings settings = {{10, 200, 3000, 40000, 500000}, 1};
    open_device();
    refill(got);
    RUN(got, ls_grid1(N, GROUP), carry(settings, data));
    for (int i = 0; i < N; i++)
        EXPECT_AT(i, got[i],
                  carried(settings, scramble(i), scramble(neighbour_of(neighbour_of(i)))));

    refill(got);
    RUN(got, ls_grid1(N, GROUP), spread_maximum(data));
    for (int i = 0; i < N; i++) {
        uint32_t highest = 0;
        for (int j = i / GROUP * GROUP; j < (i / GROUP + 1) * GROUP; j++)
            highest = scramble(j) > highest ? scramble(j) : highest;
        EXPECT_AT(i, got[i], highest);
    }

    refill(got);
    check_agree(got);

    refill(got);
    RUN(got, ls_grid1(N, GROUP), stagger(data));
    for (int i = 0; i < N; i++) EXPECT_AT(i, got[i], i % GROUP >= 37 ? 77 : scramble(i) % 5);

    RUN(got, ls_grid1(N, GROUP), chain(data));
    for (int i = 0; i < N; i++) {
        int bits = i / GROUP * 37;
        uint32_t x = i / GROUP * GROUP + (i + __builtin_popcount(bits)) % GROUP;
        for (int bit = 0; bit < 7; bit++) x = bits >> bit & 1 ? x * 2 + bit : x;
        EXPECT_AT(i, got[i], x);
    }

    RUN(got, ls_grid1(N, GROUP), hand_on(3, data));
    for (int i = 0; i < N; i++) EXPECT_AT(i, got[i], (i % GROUP * 7 + 2) * 3);
    return finish();
}

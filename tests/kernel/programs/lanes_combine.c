/* Reductions, scans and exchanges on each width of type, among all of a gang and among some of it;
 * and lanes that take turns.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/lanes_combine.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

enum { N = 80 };

struct results {
    int64_t wide_sum, wide_scan;
    double real_sum, real_first;
    float lowest;
    uint32_t highest, product, parity, all_before, any_before;
    int8_t narrow_lowest, narrow_scan;
    int next, opposite, votes, turn, class_size, ticket;
};

static int value_of(int i) { return (int)(scramble(i) % 2001) - 1000; }

__kernel void combine(int modulus, struct results *all) {
    int i = ls_global_id(0), x = value_of(i);
    struct results *own = &all[i];
    own->next = ls_rotate(i, 1);
    own->opposite = (int)(ls_shuffle((int64_t)i << 33, ~ls_lane()) >> 33);
    if (x % modulus) return;
    own->wide_sum = ls_reduce_add((int64_t)x * 5000000000);
    own->wide_scan = ls_scan_add((int64_t)x * 5000000000);
    own->real_sum = ls_reduce_add(x * 0.5);
    own->real_first = ls_first(x * 0.25);
    own->lowest = ls_reduce_min((float)x);
    own->highest = ls_reduce_max((uint32_t)x);
    own->product = ls_reduce_mul((uint32_t)x | 1);
    own->parity = ls_reduce_xor((uint32_t)x);
    own->all_before = ls_scan_and(~(1u << (x & 31)));
    own->any_before = ls_scan_or(1u << (x & 31));
    own->narrow_lowest = ls_reduce_min((int8_t)x);
    own->narrow_scan = ls_scan_add((int8_t)x);
    own->votes = ls_any(x > 900) + 2 * ls_all(x > -900) + 4 * ls_none(x > 950);
    int *tickets = &all[i - ls_lane()].ticket;
    foreach_active (lane) own->turn = 100 * (*tickets)++ + lane;
    foreach_unique (kind, x & 12) own->class_size = ls_reduce_add(1) + 100 * kind;
}

static struct results expected(int i, int modulus) {
    int first = i / 32 * 32, count = 0, rank = 0, any = 0, all = 1, none = 1;
    struct results want = {.lowest = 1e9f, .product = 1, .all_before = ~0u, .narrow_lowest = 127};
    for (int j = first; j < first + 32 && j < N; j++) {
        int x = value_of(j);
        if (x % modulus) continue;
        if (!count++) want.real_first = x * 0.25;
        want.wide_sum += x * 5000000000;
        want.real_sum += x * 0.5;
        if (x < want.lowest) want.lowest = x;
        if ((uint32_t)x > want.highest) want.highest = x;
        if ((int8_t)x < want.narrow_lowest) want.narrow_lowest = (int8_t)x;
        want.product *= (uint32_t)x | 1;
        want.parity ^= x;
        any |= x > 900, all &= x > -900, none &= x <= 950;
        want.class_size += (x & 12) == (value_of(i) & 12);
        if (j >= i) continue;
        rank++;
        want.wide_scan += x * 5000000000;
        want.narrow_scan = (int8_t)(want.narrow_scan + x);
        want.any_before |= 1u << (x & 31);
    }
    want.all_before = ~want.any_before;
    want.votes = any + 2 * all + 4 * none;
    want.turn = 100 * rank + i % 32;
    want.class_size += 100 * (value_of(i) & 12);
    return want;
}

#define SAME(field) EXPECT_AT(i, (long long)(got[i].field * 4), (long long)(want.field * 4))

int main(void) {
    static struct results got[N];
    open_device();
    for (int modulus = 1; modulus < 20; modulus += 2) {
        memset(got, 0, sizeof got);
        RUN(got, ls_grid1(N, N), combine(modulus, data));
        for (int i = 0; i < N; i++) {
            if (i < 64)
                EXPECT(got[i].next == i / 32 * 32 + (i + 1) % 32 && got[i].opposite == (i ^ 31));
            if (value_of(i) % modulus) continue;
            struct results want = expected(i, modulus);
            SAME(wide_sum), SAME(wide_scan), SAME(real_sum), SAME(real_first), SAME(lowest);
            EXPECT(got[i].highest == want.highest && got[i].product == want.product &&
                   got[i].parity == want.parity);
            EXPECT(got[i].all_before == want.all_before && got[i].any_before == want.any_before);
            SAME(narrow_lowest), SAME(narrow_scan), SAME(votes), SAME(turn), SAME(class_size);
        }
    }
    return finish();
}

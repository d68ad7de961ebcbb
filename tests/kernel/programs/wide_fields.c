/* Structs with an __int128, which AMD's own layout would align differently, in every kind of
 * memory.
 * RUN: %compile -O2 -w %isa=sse2 %option-gpu=sm_70,gfx942 %option-dump=%t.d %s -o %t && %t
 * RUN: %assemble_ptx %t.d/wide_fields.ptx
 * RUN: FileCheck %s --input-file=%t.d/wide_fields.gfx942.02.optimised.ll
 */
#include "harness.h"

enum { N = 8 };

struct entry {
    char tag;
    __int128 big;
    int last;
};

static const struct entry TABLE[] = {{1, 2, 3}, {0}, {4, (__int128)5 << 64, 6}};

// CHECK-LABEL: define {{.*}} @set_last_kernel0(
// CHECK: getelementptr {{.*}}i8, {{.*}}, i64 80
__kernel void set_last(struct entry *entries) { entries[1].last = 7; }

__attribute__((noinline)) static int weigh(struct entry e) {
    e.big += e.tag;
    return (int)(e.big >> 64) + 10 * (int)e.big + 1000 * e.last;
}

__kernel void gather(struct entry given, struct entry *entries) {
    __groupshared struct entry shared[N];
    struct entry own[3] = {given, TABLE[2], entries[1]};
    int i = ls_local_id(0);
    shared[i] = own[i % 3];
    shared[i].last += TABLE[i % 3].last + TABLE[2].last;
    ls_barrier();
    entries[i].last = weigh(shared[N - 1 - i]);
}

int main(void) {
    static struct entry entries[N];
    const struct entry given = {8, 9, 10}, sources[] = {given, TABLE[2], {0, 0, 7}};
    open_device();
    RUN(entries, ls_grid1(1, 1), set_last(data));
    RUN(entries, ls_grid1(N, N), gather(given, data));
    for (int i = 0; i < N; i++) {
        struct entry want = sources[i % 3];
        want.last += TABLE[i % 3].last + 6;
        EXPECT_AT(i, entries[N - 1 - i].last, weigh(want));
    }
    return finish();
}

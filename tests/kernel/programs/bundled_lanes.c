/* Kernels with lane built-ins are bundled too. Each member must see the lanes that it would alone.
 * RUN: %compile -O2 %isa=sse2 %option-bundles=all %option-dump=%t.d %s -o %t && %on_threads %t
 * RUN: %assemble_ptx %t.d/bundled_lanes.ptx
 * RUN: FileCheck %s --input-file=%t.d/bundled_lanes.ptx --implicit-check-not='_bundled('
 */
#include "harness.h"

enum { CELLS = 2400 };

// CHECK-LABEL: .entry chosen_{{.*}}_bundled(
__kernel void chosen(int n, int *cells) {
    int i = ls_global_id(0);
    if (i >= n) return;
    int present = __builtin_popcountll(ls_ballot(1));
    if (cells[i] & 1) cells[i] = ls_scan_add(cells[i]) + 1000 * ls_reduce_add(1);
    cells[i] += present;
}

// CHECK-LABEL: .entry group_total_{{.*}}_bundled(
__kernel void group_total(int n, int *cells) {
    __groupshared int totals[4];
    int i = ls_global_id(0), total = ls_reduce_add(i < n ? cells[i] : 0);
    if (ls_lane() == 0) totals[ls_local_id(0) / 32] = total;
    ls_barrier();
    if (ls_local_id(0) >= 32) return;
    total = ls_reduce_add(32 * ls_lane() < ls_local_size(0) ? totals[ls_lane()] : 0);
    if (ls_lane() == 0) cells[i] = total;
}

/* Its lanes take turns, so it has no bundled entry. */
__kernel void in_turns(int *cells) {
    foreach_active (lane) cells[ls_global_id(0) - lane] += lane;
}

static int cells[CELLS], want[CELLS];

static void fill(void) {
    for (int i = 0; i < CELLS; i++) want[i] = cells[i] = (int)(scramble(i) & 1023);
}

static void choose_in_gang(int first, int end) {
    int count = 0, below = 0;
    for (int i = first; i < end; i++) count += want[i] & 1;
    for (int i = first; i < end; i++) {
        int own = want[i];
        if (own & 1) want[i] = below + 1000 * count, below += own;
        want[i] += end - first;
    }
}

static int least(int a, int b) { return a < b ? a : b; }

static void check(int n, int group) {
    fill();
    RUN(cells, ls_grid1(n, group), chosen(n, data));
    for (int start = 0; start < n; start += group)
        for (int first = start; first < start + group; first += 32)
            choose_in_gang(first, least(least(first + 32, start + group), n));
    for (int i = 0; i < CELLS; i++) EXPECT_AT(i, cells[i], want[i]);

    fill();
    RUN(cells, ls_grid1(n, group), group_total(n, data));
    for (int i = 0; i < n; i++)
        if (i % group) want[i - i % group] += want[i];
    for (int i = 0; i < CELLS; i++) EXPECT_AT(i, cells[i], want[i]);
}

int main(void) {
    static const int lengths[] = {1, 700, 2048, 2201}, groups[] = {7, 32, 100, 128};
    open_device();
    for (int k = 0; k < COUNT(lengths) * COUNT(groups); k++)
        check(lengths[k % COUNT(lengths)], groups[k / COUNT(lengths)]);
    fill();
    RUN(cells, ls_grid1(640, 64), in_turns(data));
    for (int i = 0; i < 640; i++) EXPECT_AT(i, cells[i], want[i] + (i % 32 ? 0 : 31 * 16));
    return finish();
}

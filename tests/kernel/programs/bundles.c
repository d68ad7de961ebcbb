/* Kernels that a GPU runs several work-items to a thread, on grids whose edges cut the bundles, and
 * with misaligned and overlapping pointers. The option bundles=all runs the same code on the CPU.
 * RUN: %compile -O2 %isa=sse2 %option-bundles=all %option-dump=%t.d %s -o %t && %on_threads %t
 * RUN: %assemble_ptx %t.d/bundles.ptx
 * RUN: FileCheck %s --input-file=%t.d/bundles.ptx --implicit-check-not='_bundled(' --implicit-check-not=.local
 */
#include "harness.h"

enum { SIDE = 72, CELLS = SIDE * SIDE, TILE = 4 };

// CHECK-LABEL: .entry in_place_{{.*}}_bundled(
// CHECK: ld.global.v4
// CHECK: st.global.v4
__kernel void in_place(int n, const int *from, int *to) {
    int i = ls_global_id(0);
    if (i < n) to[i] = 3 * from[i] + to[i] + ls_global_size(0);
}

// CHECK-LABEL: .entry triples_{{.*}}_bundled(
// CHECK-COUNT-3: ld.global.v4
__kernel void triples(int n, const unsigned char *from, unsigned char *to) {
    int i = ls_global_id(0);
    if (i < n) to[i] = from[3 * i] + 2 * from[3 * i + 1] - from[3 * i + 2];
}

// CHECK-LABEL: .entry branching_{{.*}}_bundled(
__kernel void branching(int n, int *cells) {
    int i = ls_global_id(0), extra = ls_group_id(0) * 7 + ls_group_count(0);
    cells[i] += ls_local_id(0);
    if (i >= n) return;
    if (cells[i] & 1)
        cells[i] /= i + 1;
    else if (cells[i] & 2)
        extra = ls_atomic_add(&cells[CELLS - 1], 1) < 0;
    cells[i] += extra;
}

// CHECK-LABEL: .entry product_{{.*}}_bundled(
// CHECK: st.global.v4
__kernel void product(int n, const int *a, int *out) {
    int x = ls_global_id(0), y = ls_global_id(1), sum = 0;
    if (x >= n || y >= n) return;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * a[k * n + x];
    out[y * n + x] += sum;
}

// CHECK-LABEL: .entry tiled_{{.*}}_bundled(
__kernel void tiled(int n, const int *a, int *out) {
    __groupshared int left[TILE][TILE], right[TILE][TILE];
    int tx = ls_local_id(0), ty = ls_local_id(1), x = ls_global_id(0), y = ls_global_id(1), sum = 0;
    for (int base = 0; base < n; base += TILE) {
        left[ty][tx] = y < n && base + tx < n ? a[y * n + base + tx] : 0;
        right[ty][tx] = x < n && base + ty < n ? a[(base + ty) * n + x] : 0;
        ls_barrier();
        for (int k = 0; k < TILE; k++) sum += left[ty][k] * right[k][tx];
        ls_barrier();
    }
    if (x < n && y < n) out[y * n + x] += sum;
}

// CHECK-LABEL: .entry counting_{{.*}}_bundled(
// CHECK: activemask
// CHECK: shfl.sync
__kernel void counting(int n, float *total) {
    if (ls_global_id(0) < n) ls_atomic_add(total, (float)(ls_global_id(0) & 3));
}

/* Its members would go round a different number of times, so it has no bundled entry. */
__kernel void uneven(int *cells) {
    for (int k = 0; k < ls_global_id(0) % 5; k++) cells[ls_global_id(0)] += k;
}

static int cells[2 * CELLS], before[2 * CELLS];

static void fill(void) {
    for (int i = 0; i < COUNT(cells); i++) before[i] = cells[i] = (int)(scramble(i) & 1023);
}

static void check_lines(int n, int group, int shift) {
    ls_grid grid = ls_grid1(n, group);
    int groups = (n + group - 1) / group, items = groups * group;
    fill();
    RUN(cells, grid, in_place(n, data + shift, data + shift));
    for (int i = 0; i < CELLS; i++)
        EXPECT_AT(i, cells[i], i >= shift && i < n + shift ? 4 * before[i] + items : before[i]);

    fill();
    RUN(cells, grid, triples(n, (unsigned char *)data + shift, (unsigned char *)&data[CELLS]));
    const unsigned char *from = (unsigned char *)before + shift;
    for (int i = 0; i < n + 64; i++)
        EXPECT_AT(i, ((unsigned char *)&cells[CELLS])[i],
                  i < n ? (unsigned char)(from[3 * i] + 2 * from[3 * i + 1] - from[3 * i + 2])
                        : ((unsigned char *)&before[CELLS])[i]);

    fill();
    RUN(cells, grid, branching(n, data));
    for (int i = 0; i < items; i++) {
        int value = before[i] += i % group, extra = i / group * 7 + groups;
        if (i >= n) continue;
        before[i] = value & 1 ? value / (i + 1) + extra : value & 2 ? value : value + extra;
        before[CELLS - 1] += (value & 3) == 2;
    }
    for (int i = 0; i < CELLS; i++) EXPECT_AT(i, cells[i], before[i]);

    float total[1] = {0};
    RUN(total, grid, counting(n, data));
    EXPECT_AT(n, (int)total[0], n / 4 * 6 + (n % 4 == 3 ? 3 : n % 4 == 2));
}

static void expect_product(int n) {
    for (int i = 0; i < CELLS; i++) {
        int want = before[CELLS + i];
        for (int k = 0; k < n && i < n * n; k++)
            want += before[i / n * n + k] * before[k * n + i % n];
        EXPECT_AT(i, cells[CELLS + i], want);
    }
}

int main(void) {
    static const int lengths[] = {1, 31, 1024, 1027, 4099}, groups[] = {1, 7, 32, 100};
    static const int sides[] = {1, 20, 37, 64, SIDE};
    open_device();
    for (int k = 0; k < 2 * COUNT(lengths) * COUNT(groups); k++)
        check_lines(lengths[k % COUNT(lengths)], groups[k / 2 / COUNT(lengths)], k & 1);
    for (int k = 0; k < 2 * COUNT(sides); k++) {
        int n = sides[k / 2];
        fill();
        RUN(cells, ls_grid2(n, n, k & 1 ? 3 : 8, k & 1 ? 5 : 2), product(n, data, data + CELLS));
        expect_product(n);
        fill();
        RUN(cells, ls_grid2(n, n, TILE, TILE), tiled(n, data, data + CELLS));
        expect_product(n);
    }
    fill();
    RUN(cells, ls_grid1(100, 10), uneven(data));
    for (int i = 0; i < 100; i++) EXPECT_AT(i, cells[i], before[i] + i % 5 * (i % 5 - 1) / 2);
    return finish();
}

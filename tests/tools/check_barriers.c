/* check=on stops at barriers that only the data makes divergent, and lets early returns pass. */
// RUN: %compile -O2 %option-check=on %option-gpu=none %isa=%best_isa %s -o %t
// RUN: %on_threads %t
// RUN: sh -c 'for n in 0 1 2 3; do not --crash "$0" $n 2>&1 || exit; done' %t | FileCheck %s
#include <lockstep.h>

enum { GROUP = 48, COUNT = 4 * GROUP, ODD_ONE = 2 * GROUP + 5 };

__kernel void two_barriers(const int *odd, int *out) {
    int i = ls_global_id(0);
    // CHECK: barriers.c:[[@LINE+3]]:{{.*}} error: work-item (5, 0, 0) of group (2, 0, 0) waits at a barrier
    // CHECK-NEXT: barriers.c:[[@LINE+6]]:{{.*}} note: work-item (0, 0, 0) waits here instead
    if (odd[i]) {
        ls_barrier();
        out[i] = 1;
    } else {
        out[i] = 2;
        ls_barrier();
    }
}

__kernel void skipped(const int *odd, int *out) {
    int i = ls_global_id(0);
    // CHECK: barriers.c:[[@LINE+2]]:{{.*}} error: work-item (0, 0, 0) of group (2, 0, 0) waits at a barrier that work-item (5, 0, 0) misses
    // CHECK-NEXT: barriers.c:[[@LINE+2]]:{{.*}} note: work-item (5, 0, 0) skips it, and goes on to this
    if (!odd[i]) ls_barrier();
    out[i] = 3;
}

__kernel void one_more_round(const int *odd, int *out) {
    int i = ls_global_id(0), sum = 0;
    // CHECK: barriers.c:[[@LINE+2]]:{{.*}} error: work-item (5, 0, 0) of group (2, 0, 0) waits
    // CHECK-NEXT: barriers.c:[[@LINE+2]]:{{.*}} note: work-item (0, 0, 0) skips it, and goes on
    for (int k = 0; k < 3 + odd[i]; k++) ls_barrier(), sum += k;
    out[i] = sum;
}

__kernel void in_another_round(const int *odd, int *out) {
    int i = ls_global_id(0);
    // CHECK: barriers.c:[[@LINE+3]]:{{.*}} error: work-item (0, 0, 0) of group (2, 0, 0) waits
    // CHECK-NEXT: note: work-item (5, 0, 0) skips it, and comes to it in a later round
    for (int k = 0; k < out[0] + 2; k++)
        if (k == odd[i]) ls_barrier();
}

/* Whole groups skip the first barrier, and those past the end do nothing after theirs. */
__kernel void valid(const int *odd, int *out) {
    __groupshared int part[GROUP];
    int i = ls_global_id(0), t = ls_local_id(0);
    if (odd[i]) {
        out[i] = -1;
        return;
    }
    if (i < GROUP + out[COUNT]) ls_barrier();
    part[t] = i;
    if (i < COUNT - 7) ls_barrier();
    if (i < COUNT - 7) out[i] = part[0];
}

int main(int count, char **arguments) {
    static int odd[COUNT] = {[ODD_ONE] = 1}, out[COUNT + 1];
    ls_device *cpu = ls_device_open("cpu");
    ls_grid grid = ls_grid1(COUNT, GROUP);
    switch (count > 1 ? *arguments[1] - '0' : -1) {
    case 0: return ls_launch(cpu, grid, two_barriers(odd, out));
    case 1: return ls_launch(cpu, grid, skipped(odd, out));
    case 2: return ls_launch(cpu, grid, one_more_round(odd, out));
    case 3: return ls_launch(cpu, grid, in_another_round(odd, out));
    }
    for (int round = 0; round < 2; round++)
        if (ls_launch(cpu, grid, valid(odd, out)) != LS_OK) return 1;
    return out[ODD_ONE] != -1 || out[COUNT - 8] != COUNT - GROUP || out[COUNT - 7];
}

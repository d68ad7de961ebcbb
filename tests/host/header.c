/* The header gives no warning, with or without the plugin, and is plain C without it.
 * DEFINE: %{strict} = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual -Werror
 * RUN: lockstep libs %cc | xargs %plain -std=c11 -O2 %{strict} %s -o %t -lm && %t | FileCheck %s
 * RUN: %compile -std=c11 %{strict} -fsyntax-only %s
 * RUN: %compile -std=gnu2x -DLOCKSTEP_KEYWORDS %{strict} -fsyntax-only %s
 * RUN: echo '#include <lockstep.h>' | %compile -x c++ -Wall -Wextra -Werror -fsyntax-only -
 */
#include <lockstep.h>
#include <stdio.h>

static float scale(__varying float x, __uniform float by) { return x * by; }

__spmd static long loops(size_t n, const short *x) {
    long sum = 0;
    foreach (i, 0u, n) sum += x[i];
    foreach_2d (row, 0, 2, column, 1, 3) sum += row * column;
    parallel_foreach (i, 0, 3)
        foreach (j, 0, i) sum += j;
    parallel_foreach_2d (row, 0L, 2, column, 0, 2) sum += row + column;
    foreach_active (lane) sum += lane;
    foreach_unique (value, x[ls_lane()]) sum += value;
    return sum;
}

__spmd_gang(8) static double lanes(unsigned char small, float real) {
    __varying unsigned bits = small;
    __uniform int votes = ls_any(small) + ls_all(real > 1) + ls_none(small) + (int)ls_ballot(small);
    bits = ls_reduce_and(bits) + ls_reduce_or(bits) + ls_reduce_xor(ls_reduce_mul(bits));
    bits += ls_scan_add(bits) + ls_scan_or(bits) + (ls_scan_and(bits) & 1);
    small = ls_rotate(ls_shuffle(small, 1), -1);
    real = ls_reduce_min(real) + ls_reduce_max(ls_first(real)) + ls_broadcast(scale(real, 2), 0);
    return (double)ls_reduce_add(real) + ls_first(bits) + ls_first(small) + votes + ls_gang_size();
}

static double arithmetic(unsigned char small, float real) {
    int counter = 1;
    float stored;
    ls_assume(small > 0);
    ls_prefetch(&counter);
    ls_stream_store(&stored, ls_rsqrt(real) + ls_rcp(real));
    ls_atomic_add(&stored, 1);
    ls_atomic_max(&counter, 5);
    ls_atomic_min(&counter, 7);
    ls_atomic_or(&counter, 2);
    ls_atomic_and(&counter, 6);
    ls_atomic_xor(&counter, 1);
    ls_atomic_cas(&counter, ls_atomic_exchange(&counter, 7), 9);
    if (ls_coherent(small)) counter += ls_add_sat(small, 254) + ls_sub_sat(small, 9);
    return (double)ls_add_sat(stored, 1) + counter;
}

__kernel static void place(int *out) {
    __groupshared int shared[4];
    shared[ls_local_id(0)] = ls_group_id(0) + ls_local_size(0) + ls_group_count(0);
    out[ls_global_id(0)] = shared[ls_local_id(0)] + ls_global_size(0);
}

int main(void) {
    static const short x[] = {1, 2, 3};
    int out[4];
    ls_device *device = ls_device_open("cpu");
    if (ls_launch(device, ls_grid1(4, 2), place(out)) != LS_OK || ls_wait(device) != LS_OK)
        return 1;
    ls_device_close(device);
    // CHECK: 15 33 266.75 9
    printf("%ld %g %g %d\n", loops(3, x), lanes(3, 4), arithmetic(3, 4), out[3]);
    return 0;
}

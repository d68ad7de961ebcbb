/* What the PTX is made of.
 * RUN: %compile -O2 %isa=sse2 %option-dump=%t -c %s -o %t.o
 * RUN: FileCheck %s --input-file=%t/ptx.ptx --implicit-check-not='{{(ld|st|atom)\.[buf][0-9]}}' --implicit-check-not=.local
 * RUN: %assemble_ptx %t/ptx.ptx
 * RUN: %compile -O2 %isa=sse2 %option-gpu=sm_70,sm_72,sm_75,sm_80,sm_86,sm_87,sm_89,sm_90,sm_100,sm_103,sm_110,sm_120,sm_121 %option-dump=%t.all -c %s -o %t.o
 * RUN: grep ".target sm_121" %t.all/ptx.sm_121.ptx
 * CHECK: .target sm_70
 */
#include <lockstep.h>
#include <math.h>
#include <stdatomic.h>

struct view {
    const float *at;
    int stride, taps[8];
};

static float element(const float *from, int i) { return from[i]; }

// Each space is found through a callee, and a struct is read where it was passed.
// CHECK-LABEL: .entry spaces_
// CHECK-DAG: ld.param.b32 {{.*}}[%rd
// CHECK-DAG: ld.global.b32
// CHECK-DAG: ld.global.nc.b32
// CHECK-DAG: st.shared
// CHECK: barrier.sync
// CHECK-DAG: ld.shared
// CHECK-DAG: atom.shared.add
// CHECK-DAG: st.global
__kernel void spaces(struct view view, float *out) {
    static const float weights[4] = {1, 3, 3, 1};
    __groupshared float tile[64];
    int t = ls_local_id(0);
    tile[t] = element(view.at, view.taps[t & 7]) * element(weights, t & 3);
    ls_barrier();
    out[t] = element(tile, 63 - t) + (float)ls_atomic_add((int *)ls_dynamic_shared(), 1);
}

// CHECK-LABEL: .entry ordered_
// CHECK: fence.sc.gpu
// CHECK: atom.global.exch
// CHECK: fence.{{acq.*}}.gpu
__kernel void ordered(atomic_int *lock) { atomic_exchange(lock, 1); }

// CHECK-LABEL: .entry voting_
// CHECK-NOT: activemask
// CHECK: vote.sync.ballot
__kernel void voting(int *out) {
    if (out[ls_global_id(0)]) out[ls_global_id(0)] = ls_reduce_add(ls_lane());
}

// CHECK-LABEL: .entry summing_
// CHECK: .minnctapersm 1
// CHECK-COUNT-16: ld.global
__kernel void summing(int n, const float *x, float *out) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += x[k * n + ls_global_id(0)];
    out[ls_global_id(0)] = sum;
}

// A loop over the grid starts the loads of several rounds before it waits for the first.
// CHECK-LABEL: .entry counting_
// CHECK-COUNT-4: ld.global
// CHECK-COUNT-3: atom.shared
__kernel void counting(int n, const unsigned char *keys) {
    for (int i = ls_global_id(0); i < n; i += ls_global_size(0))
        ls_atomic_add((int *)ls_dynamic_shared() + keys[i], 1);
}

// It passes stores too, where `restrict` allows.
// CHECK-LABEL: .entry copying_
// CHECK-COUNT-4: ld.global
// CHECK-COUNT-3: st.global
__kernel void copying(int n, const int *restrict from, int *to) {
    for (int i = ls_local_id(0); i < n; i += ls_local_size(0)) to[i] = from[i];
}

// CHECK-LABEL: .entry estimates_
// CHECK-DAG: ex2.approx.ftz
// CHECK-DAG: rsqrt.approx.ftz
// CHECK-DAG: rsqrt.approx.f32
__kernel void estimates(float *x) {
    x[0] = expf(x[0]);
    x[1] = ls_rsqrt(x[1] * x[1] + 0.5f);
    x[2] = ls_rsqrt(x[2] * x[3] + 0.5f);
}

// CHECK-LABEL: .entry gr____e_
__kernel void größe(void) {}

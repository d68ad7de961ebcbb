/* What the option `trial` changes in a kernel's plain entry.
 * RUN: %compile -O2 %isa=sse2 %option-trial=on %option-dump=%t -c %s -o %t.o
 * RUN: FileCheck %s --input-file=%t/ptx_trial.ptx
 * RUN: %assemble_ptx %t/ptx_trial.ptx
 * RUN: %compile -O2 %isa=sse2 %option-dump=%t.off -c %s -o %t.o
 * RUN: not grep approx.ftz %t.off/ptx_trial.ptx
 */
#include <lockstep.h>
#include <math.h>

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

/* What AMD's code is made of.
 * DEFINE: %{build} = %compile -O2 %isa=sse2 -c %s -o %t.o
 * RUN: rm -rf %t && %{build} %option-dump=%t %option-gpu=gfx90a,gfx908,gfx942,gfx950,gfx1030,gfx1100,gfx1101,gfx1102,gfx1200,gfx1201 %option-bundles=none
 * RUN: %S/check_code_objects.py %t | count 10
 * RUN: llvm-objdump -d %t/amd.hsaco | FileCheck %s --check-prefixes=CHECK,WIDE --implicit-check-not='{{flat_(load|store|atomic)|buffer_(load|store)|s_trap}}'
 * RUN: llvm-objdump -d %t/amd.gfx1030.hsaco | FileCheck %s --implicit-check-not=mbcnt_hi
 *
 * RUN: rm %t.o && not %{build} %option-gpu=gfx90a -DSTACK 2>&1 | FileCheck %s --check-prefix=STACK
 * RUN: mkdir -p %t.bin && ln -sf /bin/false %t.bin/ld.lld-22
 * RUN: not sh -c 'PATH=%t.bin:$PATH %{build} %option-gpu=gfx90a' 2>&1 | FileCheck %s --check-prefix=LINKER
 * RUN: not test -e %t.o
 */
#include <assert.h>
#include <lockstep.h>

struct view {
    const float *unused;
    int taps[8];
};

// Each space is found, and a struct is read where it was passed.
// CHECK-LABEL: <spaces_kernel0>:
// CHECK: global_load_dword
// CHECK: ds_write
// CHECK: s_barrier
// CHECK-DAG: ds_read
// CHECK-DAG: ds_add
// CHECK: global_store
// LINKER: amd.c:[[@LINE+1]]:{{[0-9]+}}: error: lld could not link the code for gpu=gfx90a
__kernel void spaces(struct view view, float *out) {
    static const float weights[4] = {1, 3, 3, 1};
    __groupshared float tile[64];
    int t = ls_local_id(0);
    tile[t] = out[view.taps[t & 7]] * weights[t & 3];
    ls_barrier();
    out[t] = tile[63 - t] + (float)ls_atomic_add((int *)ls_dynamic_shared() + t, 1);
}

// A gang reads its own half of a wide wavefront's vote.
// CHECK-LABEL: <voting_kernel1>:
// WIDE: v_mbcnt_hi
// WIDE: v_lshrrev_b64
// CHECK: ds_bpermute_b32
__kernel void voting(int *out) {
    if (out[ls_global_id(0)]) out[ls_global_id(0)] = ls_reduce_add(ls_lane());
}

// CHECK-LABEL: <estimating_kernel2>:
// CHECK-NOT: v_div_
// CHECK-DAG: v_rsq_f32
// CHECK-DAG: v_rcp_f32
// CHECK-NOT: v_div_
__kernel void estimating(float *x) { x[0] = ls_rsqrt(x[1]) + ls_rcp(x[2]); }

// It sets a flag, and does not trap.
// CHECK-LABEL: <doubting_kernel3>:
// CHECK: global_store_dword
__kernel void doubting(int n) { assert(ls_global_id(0) < n); }

#ifdef STACK
// STACK: error: {{.*}}stack frame size {{.*}} exceeds limit {{.*}}deep
__kernel void deep(int *p) {
    volatile int numbers[1 << 16];
    numbers[p[0]] = 1;
    p[1] = numbers[p[2]];
}
#endif

/* The report says what is uniform and what could be, and what to change in slow code. */
// RUN: %compile -O2 %option-report=json %isa=sse2,avx2 -c %s -o %t.o 2> %t.json
// RUN: python3 %S/notes.py %t.json | FileCheck %s
// RUN: %compile -O2 %option-report=text %isa=avx2 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TEXT
//
// A loop made of gotos has a line too.
// RUN: %compile %option-report=json %isa=avx2 -c %S/../cases/spmd/goto_tangle.c -o %t.s 2> %t.json
// RUN: python3 %S/notes.py %t.json | grep 'divergent loop'
//
// Asking for it does not change the code.
// RUN: %compile -O2 %isa=avx2 -c %s -o %t.quiet.o && cmp %t.o %t.quiet.o
// RUN: %compile %option-report=text %option-check=on %isa=sse2 -c %s -o %t.o 2>&1 | grep 'check=on watches'
#include <lockstep.h>

int outside(int x);
int setting(void);

// CHECK: [[@LINE+1]] depth gang lanes=8: 8 lanes on avx2, as its caller has
static int depth(const int *parent, int node) {
    return node ? 1 + depth(parent, parent[node]) * 2 : 0;
}

// CHECK: [[@LINE+1]] slow uniform: the code outside its loops runs once
__spmd void slow(int n, int w, const int *key, const int *table, int *out, volatile int *port) {
    foreach (i, 0, n) {
        // CHECK-DAG: [[@LINE+2]] slow uniform variable=scale: 'scale' is computed once for all lanes
        // CHECK-DAG: [[@LINE+1]] slow uniform: one load serves all lanes
        int scale = w * 3 + table[0];
        // TEXT: report.c:[[@LINE+4]]:{{.*}} remark: in 'slow', gather: the address depends on what
        // TEXT-NEXT: report.c:[[@LINE+3]]:{{.*}} note: keep the data in the order of the iterations
        // CHECK-NOT: variable=x
        // CHECK: [[@LINE+1]] slow gather: {{.*}} -> keep the data in the order
        int x = table[key[i]] * scale;
        // CHECK: [[@LINE+1]] slow uniform: all lanes go the same way
        for (int k = 0; k < w; k++) x += table[k];
        // CHECK: [[@LINE+2]] slow could be uniform: each lane makes this call {{.*}}((pure))
        // CHECK: [[@LINE+1]] slow could be uniform: each lane reads this one place
        x += setting() + *port;
        // CHECK: [[@LINE+1]] slow gather: {{.*}} -> let the foreach's index run along
        x += table[i * w];
        // CHECK: [[@LINE+1]] slow divergent loop: {{.*}} -> give neighbouring iterations similar
        while (x > 9) x /= 3;
        // CHECK: [[@LINE+2]] slow per lane: 'outside' {{.*}} -> define it in this file
        // CHECK: [[@LINE+1]] slow scatter: {{.*}} -> if the mapping can be turned round
        out[key[i]] = outside(x) + depth(table, x);
    }
}

static float pick(const float *weights, int at, int tries) {
    return tries ? weights[at] + 2 * pick(weights, at / 2, tries - 1) : 0;
}

__spmd void weights(int n, float *out) {
    foreach (i, 0, n) {
        // CHECK: [[@LINE+1]] weights could be uniform variable=table: {{.*}} static const
        float table[3] = {1, 2, (float)n};
        out[i] = pick(table, i % 3, 2);
    }
}

__spmd void rows(int n, const float *a, const float *b, float *c) {
    // CHECK: [[@LINE+2]] rows gang lanes=[[#]]: {{.*}} by
    // CHECK: [[@LINE+2]] rows uniform variable=row: {{.*}} for each row of lanes
    foreach_2d (y, 0, n, x, 0, n) {
        int row = y * n;
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row + k] * b[k * n + x];
        c[row + x] = sum;
    }
}

// CHECK: [[@LINE+1]] forgotten gang lanes=1: {{.*}} -> write its loop as a foreach
__spmd void forgotten(int n, float *out) {
    for (int i = 0; i < n; i++) out[i] = 0;
}

__spmd int by_hand(int n) {
    // CHECK: [[@LINE+1]] by_hand could be uniform variable=same: {{.*}} -> remove __varying
    __varying int same = n + 1;
    return ls_reduce_add(same * ls_lane());
}

// CHECK: [[@LINE+1]] polynomial gang lanes=8:
float polynomial(__varying float x, const float *terms, int count) {
    float sum = 0;
    // CHECK-DAG: [[@LINE+3]] polynomial could be uniform variable=terms: {{.*}} __uniform
    // CHECK-DAG: [[@LINE+2]] polynomial could be uniform variable=count:
    // CHECK-DAG: [[@LINE+1]] polynomial gather: the address depends on the parameter 'terms'
    for (int k = 0; k < count; k++) sum = sum * x + terms[k];
    return sum;
}

// CHECK: [[@LINE+1]] block_sum gang
__kernel void block_sum(int n, const float *x, const int *key, float *total) {
    __groupshared float part[256];
    int t = ls_local_id(0), i = ls_global_id(0);
    // CHECK: [[@LINE+1]] block_sum gather:
    part[t] = i < n ? x[key[i]] : 0;
    for (int step = 128; step > 0; step /= 2) {
        ls_barrier();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) ls_atomic_add(total, part[0]);
}

__spmd void nest(int n, const int *key, float *a) {
    // CHECK: [[@LINE+2]] nest gang: this loop takes the threads
    // CHECK: [[@LINE+2]] nest gang lanes=
    parallel_foreach (y, 0, n)
        foreach (x, 0, n) a[y * n + x] = a[key[x]];
}

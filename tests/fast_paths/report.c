/* The report names each slow operation and its cause, and nothing that has a fast path. */
// RUN: %compile -O2 %option-report=text %isa=sse2,avx2 -c %s -o %t.o 2>&1 \
// RUN:   | grep -v "', uniform: " | FileCheck %s --implicit-check-not=remark:
// RUN: %compile -O2 %option-report=json %isa=avx2 -c %s -o %t.o 2>&1 \
// RUN:   | python3 -c 'import json, sys; print(*{json.loads(line)["isa"] for line in sys.stdin})' | grep -x avx2
// RUN: %compile -O2 %isa=avx2 -c %s -o %t.o 2>&1 | count 0
#include <lockstep.h>

int outside(int x);

__spmd void product(int n, const float *a, const float *b, float *c) {
    // CHECK: report.c:[[@LINE+1]]:{{.*}} remark: in 'product', gang: 96 lanes (6 by 16) on avx2, so that each load
    foreach_2d (i, 0, n, j, 0, n) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
    }
}

__spmd void smooth(int n, const float *in, float *out) {
    // CHECK: report.c:[[@LINE+1]]:{{.*}} remark: in 'smooth', gang:
    foreach (i, 0, n) out[i] = in[i > 0 ? i - 1 : 0] + in[(i + 1) % n] + in[3 * i] + in[3 * i + 2];
}

__spmd void slow(int n, const int *key, const int *table, int *out, int *bins) {
    // CHECK: report.c:[[@LINE+1]]:{{.*}} remark: in 'slow', gang:
    foreach (i, 0, n) {
        int k = key[i];
        // CHECK: report.c:[[@LINE+1]]:{{.*}} gather: the address depends on what each lane reads at line [[@LINE-1]]
        int x = table[k];
        // CHECK: report.c:[[@LINE+1]]:{{.*}} per lane: 'outside' has no body
        x = outside(x);
        // CHECK: report.c:[[@LINE+1]]:{{.*}} per lane: lanes may share this memory
        bins[k]++;
        while (x > 9) x /= 3;
        // CHECK: report.c:[[@LINE+2]]:{{.*}} scatter: neighbouring lanes are 400 bytes apart
        // CHECK: report.c:[[@LINE-2]]:{{.*}} divergent loop:
        out[100 * i] = x;
    }
}

/* Each iteration stays in its own column or its own stretch, so lanes need not take turns. */
__spmd void own_places(int n, const int *lengths, int *columns, int *lists) {
    // CHECK: report.c:[[@LINE+1]]:{{.*}} remark: in 'own_places', gang:
    foreach (i, 0, n)
        for (int k = 0, *place = columns + i + 1; k < n; k++, place += n) *place = k;
    // CHECK: report.c:[[@LINE+1]]:{{.*}} remark: in 'own_places', gang:
    foreach (i, 0, n)
        for (int k = 0, *end = lists + 16 * i; k < n; k++)
            // CHECK: report.c:[[@LINE+1]]:{{.*}} scatter:
            if (lengths[i] > k) *end++ = k;
}

/* Each function has the one property that its fast path is for. */
// RUN: %compile -O2 -march=haswell -S %s -o - | FileCheck %s
#include <lockstep.h>
#include <stdint.h>

// CHECK-LABEL: {{^}}bytes.lockstep
// CHECK-NOT: vpmulld
// CHECK: vpmullw
// CHECK-NOT: vpmulld
__spmd void bytes(int n, const uint8_t *a, const uint8_t *b, const uint8_t *t, uint8_t *out) {
    foreach (i, 0, n) out[i] = (uint8_t)((a[i] * t[i] + b[i] * (255 - t[i])) / 255);
}

// CHECK-LABEL: {{^}}fields.lockstep
// CHECK-NOT: vextractps
// CHECK: vmovups %ymm
// CHECK-NOT: vextractps
__spmd void fields(const float *in, float *out) {
    foreach (i, 0, 1024) {
        out[2 * i] = in[2 * i] * 3;
        out[2 * i + 1] = in[2 * i + 1] + 1;
    }
}

// CHECK-LABEL: {{^}}table.lockstep
// CHECK-NOT: vpinsr
// CHECK: vperm{{d|ps}}
// CHECK-NOT: vpinsr
__spmd void table(int n, const int *in, int *out) {
    static const int primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    foreach (i, 0, n) out[i] = primes[in[i] & 7];
}

// CHECK-LABEL: {{^}}keep.lockstep
// CHECK-NOT: vpextr
// CHECK: vperm{{d|ps}}
// CHECK-NOT: vpextr
__spmd int keep(int n, const int *in, int *out) {
    int count = 0;
    foreach (i, 0, n)
        if (in[i] > 0) out[count++] = in[i];
    return count;
}

// CHECK-LABEL: {{^}}dot.lockstep
// CHECK: vpmaddwd
__spmd int dot(int n, const int8_t *a, const int8_t *b) {
    int sum = 0;
    foreach (i, 0, n) sum += a[i] * b[i];
    return sum;
}

// CHECK-LABEL: {{^}}divide.lockstep
// CHECK-NOT: idiv
// CHECK: vmulpd
// CHECK-NOT: idiv
__spmd void divide(int n, int *x, int by) {
    foreach (i, 0, n) x[i] /= by;
}

// CHECK-LABEL: {{^}}count.lockstep
// CHECK-NOT: {{vpack|vblend}}
// CHECK: vpsubd
// CHECK-NOT: {{vpack|vblend}}
__spmd void count(int n, const float *x, int *out) {
    foreach (i, 0, n) {
        int steps = 0;
        float y = x[i];
        while (y > 1) y *= 0.7f, steps++;
        out[i] = steps;
    }
}

// CHECK-LABEL: {{^}}own_rows.lockstep
// CHECK: vinsertf128 $1, {{.*}}(%r
// CHECK: vunpcklps
__spmd void own_rows(int n, int width, const float *matrix, float *out) {
    foreach (i, 0, n) {
        float sum = 0;
        for (int k = 0; k < width; k++) sum += matrix[i * width + k];
        out[i] = sum;
    }
}

// CHECK-LABEL: {{^}}flat_index.lockstep
// CHECK-NOT: {{vinsertps|vextractps}}
__spmd void flat_index(int n, int width, const float *in, float *out) {
    foreach (i, 0, n) {
        int y = i / width, x = i % width;
        out[y * width + x] = in[(y + 1) * width + x];
    }
}

// CHECK-LABEL: {{^}}refilled.lockstep
// CHECK: popcnt
__spmd void refilled(int n, const uint32_t *seeds, int *out) {
    foreach (i, 0, n) {
        int steps = 0;
        for (uint32_t state = seeds[i]; state >> 24; steps++) state = state * 69069 + 1;
        out[i] = steps;
    }
}

// CHECK-LABEL: {{^}}agreeing.lockstep
// CHECK-DAG: {{vmovups|vaddps}} {{.*}}(%rdx
// CHECK-DAG: vmaskmovps {{.*}}(%rdx
__spmd void agreeing(const int *flags, float *out, const float *in) {
    foreach (i, 0, 1024)
        if (ls_coherent(flags[i])) out[i] = in[i] + 1;
}

// CHECK-LABEL: {{^}}unlikely.lockstep
// CHECK: vtestps
__spmd void unlikely(const float *in, float *out) {
    foreach (i, 0, 1024) {
        float x = in[i];
        if (__builtin_expect(x < 0, 0)) x = 1 / x;
        out[i] = x;
    }
}

static uint8_t saturate(int x) { return x < 0 ? 0 : x > 255 ? 255 : x; }

// CHECK-LABEL: {{^}}saturating.lockstep
// CHECK-NOT: vpcmpgtd
// CHECK: vpackuswb
// CHECK-NOT: vpcmpgtd
__spmd void saturating(const int *in, uint8_t *out) {
    foreach (i, 0, 1024) out[i] = saturate(in[i]);
}

// CHECK-LABEL: {{^}}records.lockstep
// CHECK-NOT: vinsertps
__spmd void records(const float (*a)[16], float (*out)[16]) {
    foreach (i, 0, 1024) {
        float square[16];
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++) {
                float sum = 0;
                for (int k = 0; k < 4; k++) sum += a[i][4 * row + k] * a[i][4 * k + column];
                square[4 * row + column] = sum;
            }
        for (int k = 0; k < 16; k++) out[i][k] = square[k];
    }
}

// A step that is not whole loads its few elements at once too.
// CHECK-LABEL: {{^}}halves.lockstep
// CHECK: vmaskmovps ({{.*}}), %xmm
__spmd void halves(int n, const float *in, float *out) {
    foreach (i, 0, n) out[i] = in[i / 2];
}

// Hoisting the invariant part of an index must not lose the fact that its lanes are adjacent.
// CHECK-LABEL: {{^}}planes.lockstep
// CHECK-NOT: vpextrd
__spmd void planes(int n, int count, const float *in, float *out) {
    foreach (i, 0, n) {
        float sum = 0;
        for (int plane = 0; plane < count; plane++)
            for (int k = 0; k < 3; k++) sum += in[plane * n + i + k];
        out[i] = sum;
    }
}

// CHECK-LABEL: {{^}}flat_rows.lockstep
// CHECK: vmulps ({{.*}}), %ymm
__spmd void flat_rows(int n, int w, const float *across, const float *down, float *out) {
    foreach (i, 0, n) out[i] = across[i % w] * down[i / w];
}

// CHECK-LABEL: {{^}}mirrored.lockstep
// CHECK-NOT: vpinsrb
// CHECK: vpshufb
// CHECK-NOT: vpinsrb
__spmd void mirrored(const uint8_t *in, uint8_t *out) {
    foreach (i, 0, 1024)
        out[i] = in[3 * (1023 - i)] ^ in[3 * (1023 - i) + 1] ^ in[3 * (1023 - i) + 2];
}

// CHECK-LABEL: {{^}}settings.lockstep
// CHECK-NOT: {{vpmulld|vpcmpgtd|vpminsd}}
// CHECK: vpmullw
// CHECK-NOT: {{vpmulld|vpcmpgtd|vpminsd}}
__spmd void settings(int gain, int offset, int threshold, const uint8_t *in, uint8_t *out) {
    foreach (i, 0, 1024) {
        int bright = in[i] + offset;
        uint8_t clamped = bright < 0 ? 0 : bright > 255 ? 255 : bright;
        out[i] = clamped ^ (uint8_t)(in[i] * gain >> 8) ^ (in[i] > threshold);
    }
}

// CHECK-LABEL: {{^}}long_sums.lockstep
// CHECK-DAG: vpmaddwd
// CHECK-DAG: vpsadbw
__spmd uint64_t long_sums(const uint8_t *a, const uint8_t *b) {
    uint64_t errors = 0, blanks = 0;
    foreach (i, 0, 1024) {
        errors += (a[i] - b[i]) * (a[i] - b[i]);
        if (a[i] == ' ' || a[i] == '\n') blanks++;
    }
    return errors * blanks;
}

// CHECK-LABEL: {{^}}cycle.lockstep
// CHECK-NOT: vpinsrb $15
__spmd void cycle(const uint8_t *key, const uint8_t *in, uint8_t *out) {
    foreach (i, 0, 1024) out[i] = in[i] ^ key[i & 3];
}

// Pairs come apart by shifts, and the loop holds no branch or blend for its results.
// CHECK-LABEL: {{^}}pairs.lockstep
// CHECK-NOT: {{vpack|vpshufb}}
// CHECK: vpsr{{[al]}}d $16
// CHECK-NOT: {{vpack|vpshufb|vblend|jl\b}}
__spmd void pairs(int tracks, const short *in, int *out) {
    foreach (i, 0, 1024) {
        int left = 0, right = 0;
        for (int k = 0; k < tracks; k++)
            left += in[2 * (k * 1024 + i)], right += in[2 * (k * 1024 + i) + 1];
        out[i] = left * right;
    }
}

// Long blocks need no gather, and their lanes take no turns.
// CHECK-LABEL: {{^}}butterflies.lockstep
// CHECK: vsubps {{.*}}%ymm
// CHECK: vmovups %ymm
__spmd void butterflies(int half, float *x) {
    foreach (i, 0, 1024) {
        int low = i + (i & -half);
        float a = x[low], b = x[low + half];
        x[low] = a + b, x[low + half] = a - b;
    }
}

// CHECK-LABEL: {{^}}arms.lockstep
// CHECK-NOT: {{vmaskmov|vpmaskmov|tzcnt}}
__spmd void arms(const float *x, float *y, uint8_t *sign) {
    foreach (i, 0, 1024) {
        y[i] = 0;
        if (x[i] > 0) y[i] = 1;
        if (x[i + 1] < 0)
            sign[i] = 1;
        else
            sign[i] = 0;
    }
}

// CHECK-LABEL: {{^}}window.lockstep
// CHECK: vpaddw {{.*}}%ymm
__spmd void window(int rows, const uint8_t *in, int *out) {
    foreach (i, 0, 1024) {
        int sum = 0;
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < 5; x++) sum += in[y * 2048 + i + x];
        out[i] = sum;
    }
}

// CHECK-LABEL: {{^}}curve.lockstep
// CHECK: vpshufb {{.*}}%ymm
__spmd void curve(const uint8_t *table, const uint8_t *in, uint8_t *out) {
    foreach (i, 0, 1024) out[i] = table[in[i]];
}

// CHECK-LABEL: {{^}}upwind.lockstep
// CHECK-NOT: vinsertps
__spmd void upwind(const float *wind, const float *in, float *out) {
    foreach (i, 0, 1024) out[i] = in[wind[i] > 0 ? i : i + 2];
}

// CHECK-LABEL: {{^}}moving_bounds.lockstep
// CHECK-NOT: {{vmaskmov|vpmaskmov|vtestps}}
__spmd void moving_bounds(const float *in, float *out) {
    foreach (i, 0, 1024) {
        float sum = 0;
        for (int k = i - 1; k <= i + 1; k++) sum += in[k + 1];
        out[i] = sum;
    }
}

// CHECK-LABEL: {{^}}last.lockstep
__spmd void last(int n, int *x) {
    foreach (i, 0, n) x[i] = 0;
}

/* Stack probes use r11, so they must come before anything else can. */
// CHECK-LABEL: {{^}}large_frame.lockstep
// CHECK-NOT: {{^[[:space:]]+j}}
// CHECK: movq %rsp, %r11
__spmd void large_frame(int n, const int *in, int *out) {
    foreach (i, 0, n) {
        int counts[2000];
        for (int k = 0; k < 2000; k++) counts[k] = in[i] + k;
        out[i] = counts[in[i]];
    }
}

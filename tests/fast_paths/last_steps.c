/* A row's last step may run iterations again, but only where that changes nothing. */
// RUN: %same_as_plain -O2
// RUN: %same_as_plain_on_sse2 -O2
// RUN: %compile -O2 -march=haswell -S %s -o - | FileCheck %s
#include "../language/trial.h"

// The last step starts 16 bytes before the end, with no mask.
// CHECK-LABEL: {{^}}apart.lockstep
// CHECK: vpsubb {{.*}}%xmm
// CHECK-NEXT: vmovdqu %xmm
// CHECK: $125
// CHECK: ret
__spmd void apart(const uint8_t *from, uint8_t *to) {
    foreach (i, 0, 13 + 128) to[i] = from[i] + 1;
}

static __attribute__((noinline)) __spmd void add(int n, const uint8_t *from, uint8_t *to) {
    foreach (i, 0, n) to[i] = from[i] + 1;
}

static __attribute__((noinline)) __spmd void swap(int rows, int width, const short *from,
                                                  short *to) {
    foreach_2d (y, 0, rows, x, 0, width) {
        short left = from[(y * width + x) * 2], right = from[(y * width + x) * 2 + 1];
        to[(y * width + x) * 2] = right, to[(y * width + x) * 2 + 1] = left;
    }
}

TRIAL(apart_and_in_place) {
    uint8_t *bytes = (uint8_t *)out;
    add(n, (const uint8_t *)in, bytes + 1);
    add(n, bytes + 1, bytes + 1);
    add(n, bytes + 1, bytes + 1 + n);
    swap(3, n, (const short *)in, (short *)(out + 1000));
    swap(3, n, (short *)(out + 1000), (short *)(out + 1000));
    return 0;
}

TRIAL(updates_and_totals) {
    uint8_t *bytes = (uint8_t *)out;
    int total = 0;
    foreach (i, 0, n) bytes[i] += (uint8_t)in[i];
    foreach (i, 0, n) {
        bytes[400 + i] = (uint8_t)in[i];
        total += in[i];
    }
    foreach (i, 0, n) {
        bytes[800 + i] = (uint8_t)in[i];
        out[900 + in[i]]++;
    }
    foreach (i, 0, n) {
        bytes[1200 + i] = (uint8_t)in[i];
        ls_atomic_add(out + 1100, 1);
    }
    return total;
}

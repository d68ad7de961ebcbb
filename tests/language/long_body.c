/* The vector code of a long body is split into functions, also where its branches nest. */
// RUN: %same_as_plain -O2 -g -ffp-contract=off
// RUN: %compile -O2 -S %s -o - | FileCheck %s
// CHECK: .piece
#include "trial.h"

#define STEP                                                                                       \
    a += (unsigned)in[b % 64];                                                                     \
    kept[a % 4] = b ^= a * 5;                                                                      \
    if (a % 512 == 7) return a + kept[b % 4];
#define FIVE(x) x x x x x

static unsigned mix(unsigned a, unsigned b, const int *in) {
    unsigned kept[4] = {0};
    FIVE(FIVE(FIVE(STEP)))
    return b + kept[a % 4];
}

TRIAL(long_body) {
    foreach (i, 0, n) out[i] = (int)(mix((unsigned)i, (unsigned)in[i], in) % 1000);
    return 0;
}

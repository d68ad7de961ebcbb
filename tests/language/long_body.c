/* The vector code of a long body is split into functions, also where its branches nest, and
 * around the allocations of variable-length arrays. */
// RUN: %same_as_plain -O2 -g -ffp-contract=off
// RUN: %compile -O2 -S %s -o - | FileCheck %s
// RUN: %same_as_plain -O2 -DVARIABLE_LENGTH
// RUN: %compile -O2 -DVARIABLE_LENGTH -S %s -o - | FileCheck %s
// CHECK: .piece
#include "trial.h"

#define STEP                                                                                       \
    a += (unsigned)in[b % 64];                                                                     \
    kept[a % 4] = b ^= a * 5;                                                                      \
    if (a % 512 == 7) return a + kept[b % 4];
#define FIVE(x) x x x x x

static unsigned mix(unsigned a, unsigned b, const int *in) {
#ifdef VARIABLE_LENGTH
    unsigned kept[4 + b % 3];
    kept[0] = kept[1] = kept[2] = kept[3] = 0;
    FIVE(FIVE(STEP STEP))
    unsigned late[1 + a % 3];
    late[a % 3] = b;
    const unsigned *own = &late[a % 3];
    FIVE(FIVE(STEP STEP STEP))
    b += *own;
#else
    unsigned kept[4] = {0};
    FIVE(FIVE(FIVE(STEP)))
#endif
    return b + kept[a % 4];
}

TRIAL(long_body) {
    foreach (i, 0, n) out[i] = (int)(mix((unsigned)i, (unsigned)in[i], in) % 1000);
    return 0;
}

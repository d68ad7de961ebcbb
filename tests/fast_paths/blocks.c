/* Indices that are taken apart at a bit known only at run time, for blocks shorter and longer than
 * a step. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse2 -O2 -ffp-contract=off
#include "../language/trial.h"

TRIAL(butterflies_in_place) {
    for (int half = 1; half <= 256; half *= 2)
        foreach (i, 0, n) {
            int j = i & (half - 1), low = 2 * (i - j) + j;
            int a = out[low], b = out[low + half] + in[j * (256 / half)];
            out[low] = (a + b) % 1009;
            out[low + half] = (a - b) % 1009;
        }
    return 0;
}

TRIAL(butterflies_of_any_length) {
    for (int half = 1; half < 200; half = 2 * half + 1)
        foreach (i, 3, n) {
            int low = i / half * 2 * half + i % half, a = out[low];
            out[low] = out[low + half] + in[i];
            out[low + half] = a;
        }
    return 0;
}

TRIAL(sorting_network) {
    enum { COUNT = 256 };
    foreach (i, 0, COUNT) out[i] = in[i + n];
    for (unsigned run = 2; run <= COUNT; run *= 2)
        for (unsigned span = run / 2; span; span /= 2)
            foreach (i, 0u, COUNT / 2u) {
                unsigned low = i + (i & -span), high = low + span;
                int a = out[low], b = out[high];
                if ((a > b) == !(2 * i & run)) out[low] = b, out[high] = a;
            }
    return 0;
}

TRIAL(lanes_that_still_collide) {
    for (int level = 0; level < 8; level++) {
        foreach (i, 0, n) out[i >> level] += in[i];
        foreach (i, 0, n) out[400 + (i >> level)] = in[i];
        foreach (i, 0, n) out[800 + (i >> level)] = out[800 + (i >> level)] * 3 % 1009 + in[i];
    }
    return 0;
}

TRIAL(masks_with_gaps_and_signs) {
    static const int masks[] = {0, 5, 31, 32, 47, 96, -1, -64};
    for (size_t k = 0; k < sizeof masks / sizeof *masks; k++) {
        int mask = masks[k];
        foreach (i, -40, n) out[1000 + (2 * i & mask)] += in[1000 + (i ^ mask)];
    }
    return 0;
}

TRIAL(under_threads) {
    for (int half = 1; half <= 128; half *= 2)
        parallel_foreach (i, 0, n) {
            int j = i & (half - 1), low = 2 * (i - j) + j;
            out[low] = in[low] + in[low + half];
            out[low + half] = in[low] - in[low + half] + half;
        }
    return 0;
}

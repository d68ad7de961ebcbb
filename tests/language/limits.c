/* Large functions compile and work, and what is past a limit is refused. */
// RUN: %same_as_plain -O2
// RUN: not %compile -O2 -DTOO_LARGE -c %s -o %t.o 2>&1 | FileCheck %s
#include "trial.h"

#ifdef TOO_LARGE

__spmd_gang(64) void large_frame(int n, int *out) {
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: the locals take 400000 bytes in each of 64 lanes
    foreach (i, 0, n) {
        int table[100000];
        table[out[i]] = i;
        out[i] = table[i];
    }
}

#else

#define TEN(X, k) X(k##0) X(k##1) X(k##2) X(k##3) X(k##4) X(k##5) X(k##6) X(k##7) X(k##8) X(k##9)
#define FIFTY(X, k) TEN(X, k##0) TEN(X, k##1) TEN(X, k##2) TEN(X, k##3) TEN(X, k##4)

#define STEP(k)                                                                                    \
    if (a % 256 > k % 251)                                                                         \
        b += in[(a ^ k) % 256] / 3;                                                                \
    else                                                                                           \
        a = a * 3 + b;

/* It is long enough to be cut into pieces. */
TRIAL(long_body) { // NOLINT(readability-function-size)
    foreach (i, 0, n) {
        unsigned a = in[i], b = i;
        FIFTY(STEP, 1) FIFTY(STEP, 2) FIFTY(STEP, 3) FIFTY(STEP, 4) FIFTY(STEP, 5) FIFTY(STEP, 6);
        out[i] = (int)(a + b);
    }
    return 0;
}

#define ENTRY(k)                                                                                   \
    case k: goto state##k;
#define STATE(k)                                                                                   \
    state##k : a = a * 69069 + k;                                                                  \
    if (a >> 8 & 1) goto choose;

TRIAL(state_machine) {
    foreach (i, 0, n) {
        unsigned a = in[i], fuel = 20;
        if (a % 2) goto state125;
    choose:
        switch (fuel-- ? 100 + a / 512 % 50 : 0) {
            FIFTY(ENTRY, 1)
        default: out[i] = (int)a; continue;
        }
        FIFTY(STATE, 1)
    }
    return 0;
}

static void plot(int *canvas, int at, int colour) { canvas[at] = colour; }

TRIAL(repeated_store_after_many_others) {
    foreach (i, 0, n) {
        int at = in[i] % 7;
        // clang-format off
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i; out[at += 8] = i;
        // clang-format on
        plot(out + 3000, in[i] % 9, i);
        plot(out + 3000, in[i + 1] % 9, -i);
    }
    return 0;
}

#define STIR(k) colour = (colour * 3 + (colour >> 3 ^ k)) ^ colour << 2;
#define STIR_FOR_A_WHILE FIFTY(STIR, 1) FIFTY(STIR, 2) FIFTY(STIR, 3) FIFTY(STIR, 4)
#define STIR_FOR_LONG STIR_FOR_A_WHILE STIR_FOR_A_WHILE

/* These two are too large to be inlined in several places. */
static void plot_one(int *canvas, int at, unsigned colour) {
    STIR_FOR_LONG
    canvas[at] = (int)colour;
}

static void plot_two(int *canvas, const int *at, unsigned colour) {
    STIR_FOR_LONG
    plot(canvas, at[0] % 9, (int)colour);
    plot(canvas, at[1] % 9, (int)~colour);
}

TRIAL(repeated_store_in_a_large_callee) {
    foreach (i, 0, n) {
        plot_one(out, in[i] % 9, i);
        plot_one(out, in[i + 1] % 9, -i);
    }
    foreach (i, 0, n) plot_two(out + 100, in + i, i);
    plot_two(out + 200, in, n);
    return 0;
}

#define PLUS_GATHER(k) +in[in[i + k] + k] // NOLINT(bugprone-macro-parentheses)

TRIAL(update_around_many_gathers) {
    foreach (i, 0, n)
        out[in[i] ? 100 / in[i] : 0] =
            out[in[i] ? 100 / in[i] : 0] FIFTY(PLUS_GATHER, 1) FIFTY(PLUS_GATHER, 2);
    return 0;
}

#endif

/* Tests of an id against a bound, which the CPU turns into the bounds of its loops: every kind of
 * comparison, with bounds inside, at the ends of, and far outside the grid.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/guards.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <limits.h>

enum { W = 45, H = 6 };

#define GUARDS(X)                                                                                  \
    X(below, x < a)                                                                                \
    X(reversed, a <= x && !(y > b))                                                                \
    X(above, x > a && y >= b)                                                                      \
    X(equal, x == a)                                                                               \
    X(unequal, x != a)                                                                             \
    X(either, x<a || x> b)                                                                         \
    X(shifted, x + 3 <= a && x - (int)(b % 1000) > -2)                                             \
    X(as_unsigned, (unsigned)x < (unsigned)a)                                                      \
    X(wrapping, (unsigned)x - 5 < (unsigned)a)                                                     \
    X(as_size, (size_t)x < (size_t)b && (size_t)y >= (size_t)(a & 3))                              \
    X(as_long, x - 7 >= b)                                                                         \
    X(first_few, x < a || x == b || !(x > 2))                                                      \
    X(diagonal, x < y + a % 1000)

#define DEFINE(name, condition)                                                                    \
    static int name##_holds(int x, int y, int a, long long b) {                                    \
        return (void)y, (void)a, (void)b, (condition);                                             \
    }                                                                                              \
    __kernel void name(int a, long long b, int *out) {                                             \
        int x = ls_global_id(0), y = ls_global_id(1);                                              \
        (void)a, (void)b;                                                                          \
        if (condition) out[y * W + x]++;                                                           \
    }
GUARDS(DEFINE)

/* The bound changes with each round, and the rest of the group must still go round. */
__kernel void shrink(int a, int *out) {
    int t = ls_local_id(0);
    for (int bound = a; bound > 0; bound /= 2) {
        if (t < bound) out[ls_global_id(0)] += bound;
        ls_barrier();
    }
    if (t == 2) out[ls_global_id(0)] += 1000;
}

int main(void) {
    static const long long bounds[] = {LLONG_MIN, INT_MIN, -1, 0,       3,
                                       20,        W - 1,   W,  INT_MAX, LLONG_MAX};
    static int out[H * W];
    open_device();
    for (int k = 0; k < COUNT(bounds) * COUNT(bounds); k++) {
        int a = (int)bounds[k % COUNT(bounds)];
        long long b = bounds[k / COUNT(bounds)];
#define CHECK(name, condition)                                                                     \
    memset(out, 0, sizeof out);                                                                    \
    RUN(out, ls_grid2(W, H, k & 1 ? 15 : 9, k & 2 ? 1 : 3), name(a, b, data));                     \
    for (int i = 0; i < H * W; i++) EXPECT_AT(i, out[i], name##_holds(i % W, i / W, a, b));
        GUARDS(CHECK)
    }
    for (int a = -1; a < 100; a += 10) {
        memset(out, 0, sizeof out);
        RUN(out, ls_grid1(H * W, W), shrink(a, data));
        for (int i = 0; i < H * W; i++) {
            int want = i % W == 2 ? 1000 : 0;
            for (int bound = a; bound > i % W; bound /= 2) want += bound;
            EXPECT_AT(i, out[i], want);
        }
    }
    return finish();
}

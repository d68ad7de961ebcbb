/* Loops that step by the size of the group or the grid, which the CPU turns inside out, and their
 * near relatives, which it must not. One thread runs a group's work-items round by round.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t && %on_threads %t
 * RUN: %assemble_ptx %t.d/strided_loops.ptx
 */
#include "harness.h"

enum { GROUP = 100, ITEMS = 2 * GROUP, MOST = 700 };

#define LOOPS(X)                                                                                   \
    X(over_grid, for (int i = GLOBAL; i < n; i += GRID_SIZE) VISIT(i);)                            \
    X(over_group, for (int i = LOCAL - 7; n >= i; i += GROUP_SIZE) if (i % 3) VISIT(i);)           \
    X(with_size, for (size_t i = GLOBAL; i < (size_t)abs(n); i += GRID_SIZE) VISIT(i);)            \
    X(nested,                                                                                      \
      for (int k = 0; k < n % 4; k++) for (int i = k + LOCAL; i < n; i += GROUP_SIZE) VISIT(i);)   \
    X(after_return, if (LOCAL < 3) return;                                                         \
      for (unsigned i = GLOBAL; i < abs(n) + 0u; i += GRID_SIZE) VISIT(i);)                        \
    X(some_only, if (LOCAL & 1) for (int i = GLOBAL; i < n; i += GRID_SIZE) VISIT(i); VISIT(0);)   \
    X(own_bound, for (int i = GLOBAL; i < n + 3 * LOCAL; i += GRID_SIZE) VISIT(i);)                \
    X(moving_bound, for (int i = LOCAL, k = n; i < k; i += GROUP_SIZE, k -= 30) VISIT(i);)         \
    X(negative_start, for (int i = LOCAL - 7; i < (size_t)abs(n); i += GROUP_SIZE) VISIT(i);)      \
    X(index_after, int i; for (i = GLOBAL; i < n; i += GRID_SIZE) VISIT(i); VISIT(i);)

#pragma GCC diagnostic ignored "-Wsign-compare"
#define VISIT(i) (sum = sum * 31 + (unsigned)(i), *out += sum)

#define GLOBAL ls_global_id(0)
#define LOCAL ls_local_id(0)
#define GRID_SIZE ls_global_size(0)
#define GROUP_SIZE ls_local_size(0)
#define AS_KERNEL(name, ...)                                                                       \
    __kernel void name(int n, unsigned *out) {                                                     \
        unsigned sum = 1;                                                                          \
        out += GLOBAL;                                                                             \
        __VA_ARGS__ *out ^= sum;                                                                   \
    }
LOOPS(AS_KERNEL)

__kernel void take_tickets(int n, int *tickets) {
    for (int i = GLOBAL; i < n; i += GRID_SIZE) tickets[1 + i] = ls_atomic_add(tickets, 1);
}

#undef GLOBAL
#undef LOCAL
#undef GRID_SIZE
#undef GROUP_SIZE
#define GLOBAL item
#define LOCAL (item % GROUP)
#define GRID_SIZE ITEMS
#define GROUP_SIZE GROUP
#define AS_FUNCTION(name, ...)                                                                     \
    static void name##_for(int item, int n, unsigned *out) {                                       \
        unsigned sum = 1;                                                                          \
        __VA_ARGS__ *out ^= sum;                                                                   \
    }
LOOPS(AS_FUNCTION)

int main(void) {
    static const int counts[] = {-5, 0, 1, 99, 150, 200, 201, 399, MOST - 1};
    static unsigned got[ITEMS];
    static int tickets[1 + MOST];
    open_device();
    for (int k = 0; k < COUNT(counts); k++) {
#define CHECK(name, ...)                                                                           \
    memset(got, 0, sizeof got);                                                                    \
    RUN(got, ls_grid1(ITEMS, GROUP), name(counts[k], data));                                       \
    for (int i = 0; i < ITEMS; i++) {                                                              \
        unsigned want = 0;                                                                         \
        name##_for(i, counts[k], &want);                                                           \
        EXPECT_AT(i, got[i], want);                                                                \
    }
        LOOPS(CHECK)
    }
    RUN(tickets, ls_grid1(GROUP, GROUP), take_tickets(MOST, data));
    for (int i = 0; i < MOST && is_on_cpu(); i++) EXPECT_AT(i, tickets[1 + i] / GROUP, i / GROUP);
    return finish();
}

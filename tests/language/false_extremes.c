/* These look like a maximum, but their result depends on the order of the iterations. */
// RUN: not %compile -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %compile -O2 -DTYPE=float -c %s -o %t.o 2>&1 | FileCheck %s
#include <lockstep.h>

#ifndef TYPE
#define TYPE int
#endif

#define LOOP(name, ...)                                                                            \
    double name(int n, const TYPE *in) {                                                           \
        TYPE best = 0;                                                                             \
        int where = -1;                                                                            \
        foreach (i, 0, n) {                                                                        \
            TYPE x = in[i], y = in[n + i], old = best;                                             \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        return best + where;                                                                       \
    }

// CHECK-COUNT-13: error: '{{best|where}}' carries a value
// clang-format off
LOOP(second_only_if_first_fails,
     if (x > best) best = x; else if (y > best) best = y;)
LOOP(capped,
     if (best < 50) { if (x > best) best = x; })
LOOP(capped_choice,
     if (best < 50) best = x > best ? x : best;)
LOOP(behind_another_test,
     if (y > best) { if (x > best) best = x; })
LOOP(after_another_test,
     if (y > best && x > best) best = x;)
LOOP(second_choice,
     if (x > best) { best = x; } else { best = y > best ? y : best; })
LOOP(first_better,
     for (int k = 0; k < 3; k++) if (in[i + k] > best) { best = in[i + k]; break; })
LOOP(inner_loop_ends_at_cap,
     for (int k = 0; k < 3 && best < 50; k++) if (in[i + k] > best) best = in[i + k];)
LOOP(skips_second,
     if (x <= best) continue; best = x; if (y > best) best = y;)
LOOP(margin,
     if (x > best) where = i; if (x > best + 1) best = x;)
LOOP(index_without_value,
     if (x > best) { where = i; if (y > 50) best = x; })
LOOP(value_without_index,
     if (x > best) { best = x; if (y > 50) where = i; })
LOOP(against_old_value,
     if (x > best) best = x; if (y > old) best = y;)
// clang-format on

int records_under_threads(int n, const TYPE *in, TYPE *best) {
    int records = 0;
    // CHECK: c:[[#@LINE+2]]:{{[0-9]+}}: error: threads would use this memory in no set order
    parallel_foreach (i, 0, n)
        if (in[i] > *best) *best = in[i], records++;
    return records;
}

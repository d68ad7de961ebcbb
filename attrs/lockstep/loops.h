/* The foreach family. */
#ifndef LOCKSTEP_LOOPS_H
#define LOCKSTEP_LOOPS_H

#include "lanes.h"

#define LS_INDEX_TYPE_(lo, hi) __typeof__((lo) + (hi))
#define LS_BOUNDS_(i, lo, hi)                                                                      \
    LS_INDEX_TYPE_(lo, hi)                                                                         \
    ls_lo_##i = (LS_INDEX_TYPE_(lo, hi))(lo), ls_hi_##i = (LS_INDEX_TYPE_(lo, hi))(hi)

#ifdef __LOCKSTEP__

/* The core gives the index its values; this only keeps the compiler from folding it. */
int __lockstep_index(void);
/* The condition of a loop over a rectangle, or over one row if `y` is null. */
_Bool __lockstep_foreach(int parallel, const void *y, int y_type, long long y0, long long y1,
                         const void *x, int x_type, long long x0, long long x1);
/* Conditions that make a `for` run at most once: C has no other way to declare before a statement.
 * A turn is taken by some of the active lanes, and never by none. */
_Bool __lockstep_once(void);
_Bool __lockstep_turn(_Bool taken);
_Bool __lockstep_same_bits(const void *a, int type, const void *b);

#define LS_INDEX_(i) i = (LS_TYPE_OF_(ls_lo_##i))__lockstep_index()
#define LS_AXIS_(i) &i, LS_TYPE_CODE_(i), (long long)ls_lo_##i, (long long)ls_hi_##i

#define LS_FOREACH_(parallel, i, lo, hi)                                                           \
    for (const LS_BOUNDS_(i, lo, hi), LS_INDEX_(i);                                                \
         __lockstep_foreach(parallel, 0, 0x104, 0, 1, LS_AXIS_(i));)
#define LS_FOREACH_2D_(parallel, y, y0, y1, x, x0, x1)                                             \
    for (const LS_BOUNDS_(y, y0, y1); __lockstep_once();)                                          \
        for (const LS_BOUNDS_(x, x0, x1), LS_INDEX_(x); __lockstep_once();)                        \
            for (const LS_TYPE_OF_(ls_lo_##y) LS_INDEX_(y);                                        \
                 __lockstep_foreach(parallel, LS_AXIS_(y), LS_AXIS_(x));)

#define ls_foreach_active(lane)                                                                    \
    for (uint64_t ls_left_##lane = ls_ballot(1); ls_left_##lane;                                   \
         ls_left_##lane &= ls_left_##lane - 1)                                                     \
        for (const int lane = __builtin_ctzll(ls_left_##lane); __lockstep_turn(lane == ls_lane());)

#define ls_foreach_unique(v, expression)                                                           \
    for (const LS_TYPE_OF_(expression) ls_own_##v = (expression); __lockstep_once();)              \
        for (_Bool ls_done_##v = 0; !ls_done_##v;)                                                 \
            for (__typeof__(ls_own_##v) v = ls_first(ls_own_##v); __lockstep_turn(                 \
                     ls_done_##v = __lockstep_same_bits(&v, LS_BITS_CODE_(v), &ls_own_##v));)

#else

#define LS_FOREACH_(parallel, i, lo, hi)                                                           \
    for (LS_BOUNDS_(i, lo, hi), i = LS_ONLY_IN_C_(ls_lo_##i); i < ls_hi_##i; i++)
#define LS_FOREACH_2D_(parallel, y, y0, y1, x, x0, x1)                                             \
    for (LS_BOUNDS_(y, y0, y1), ls_done_##y = 0; !ls_done_##y; ls_done_##y = 1)                    \
        for (LS_BOUNDS_(x, x0, x1), ls_done_##x = 0; !ls_done_##x; ls_done_##x = 1)                \
            for (__typeof__(ls_lo_##y) y = LS_ONLY_IN_C_(ls_lo_##y); y < ls_hi_##y; y++)           \
                for (__typeof__(ls_lo_##x) x = ls_lo_##x; x < ls_hi_##x; x++)

#define ls_foreach_active(lane) for (int lane = ls_lane(); lane < 1; lane++)
#define ls_foreach_unique(v, expression)                                                           \
    for (LS_TYPE_OF_(expression) v = ls_first(expression), *ls_done_##v = 0; !ls_done_##v;         \
         ls_done_##v = &v)

#endif

#define ls_foreach(i, lo, hi) LS_FOREACH_(0, i, lo, hi)
#define ls_foreach_2d(y, y0, y1, x, x0, x1) LS_FOREACH_2D_(0, y, y0, y1, x, x0, x1)
#define ls_parallel_foreach(i, lo, hi) LS_FOREACH_(1, i, lo, hi)
#define ls_parallel_foreach_2d(y, y0, y1, x, x0, x1) LS_FOREACH_2D_(1, y, y0, y1, x, x0, x1)

/* Function-like, so that other uses of these names (a struct member, say) are left alone. */
#ifndef foreach
#define foreach(...) ls_foreach (__VA_ARGS__)
#endif
#ifndef foreach_2d
#define foreach_2d(...) ls_foreach_2d (__VA_ARGS__)
#endif
#ifndef parallel_foreach
#define parallel_foreach(...) ls_parallel_foreach(__VA_ARGS__)
#endif
#ifndef parallel_foreach_2d
#define parallel_foreach_2d(...) ls_parallel_foreach_2d(__VA_ARGS__)
#endif
#ifndef foreach_active
#define foreach_active(...) ls_foreach_active(__VA_ARGS__)
#endif
#ifndef foreach_unique
#define foreach_unique(...) ls_foreach_unique(__VA_ARGS__)
#endif

#endif

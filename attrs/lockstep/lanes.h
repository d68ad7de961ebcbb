/* The built-ins that observe lanes. */
#ifndef LOCKSTEP_LANES_H
#define LOCKSTEP_LANES_H

#include "annotations.h"
#include <stdint.h>

#ifdef __LOCKSTEP__

/* Markers are never defined, so code that the core did not process cannot link. Those that take
 * a pointer replace the value behind it, which serves every type with one declaration. */
int __lockstep_lane(void);
int __lockstep_gang_size(void);
_Bool __lockstep_any(_Bool condition);
uint64_t __lockstep_ballot(_Bool condition);
void __lockstep_reduce_add(void *value, int type);
void __lockstep_reduce_mul(void *value, int type);
void __lockstep_reduce_min(void *value, int type);
void __lockstep_reduce_max(void *value, int type);
void __lockstep_reduce_and(void *value, int type);
void __lockstep_reduce_or(void *value, int type);
void __lockstep_reduce_xor(void *value, int type);
void __lockstep_scan_add(void *value, int type);
void __lockstep_scan_and(void *value, int type);
void __lockstep_scan_or(void *value, int type);
void __lockstep_broadcast(void *value, int type, int lane);
void __lockstep_shuffle(void *value, int type, int lane);

#define LS_COMBINE_(n, marker, x)                                                                  \
    __extension__({                                                                                \
        __auto_type ls_value_##n = ((void)0, (x));                                                 \
        marker(&ls_value_##n, LS_TYPE_CODE_(ls_value_##n));                                        \
        ls_value_##n;                                                                              \
    })
#define LS_EXCHANGE_(n, marker, x, lane)                                                           \
    __extension__({                                                                                \
        __auto_type ls_value_##n = ((void)0, (x));                                                 \
        marker(&ls_value_##n, LS_BITS_CODE_(ls_value_##n), (int)(lane));                           \
        ls_value_##n;                                                                              \
    })

#define ls_lane() __lockstep_lane()
#define ls_gang_size() __lockstep_gang_size()
#define ls_any(c) ((int)__lockstep_any(!!(c)))
#define ls_ballot(c) __lockstep_ballot(!!(c))
#define LS_REDUCE_(operation, x) LS_NUMBERED_(LS_COMBINE_, __lockstep_reduce_##operation, x)
#define ls_scan_add(x) LS_NUMBERED_(LS_COMBINE_, __lockstep_scan_add, x)
#define ls_scan_and(x) LS_NUMBERED_(LS_COMBINE_, __lockstep_scan_and, x)
#define ls_scan_or(x) LS_NUMBERED_(LS_COMBINE_, __lockstep_scan_or, x)
#define ls_broadcast(x, lane) LS_NUMBERED_(LS_EXCHANGE_, __lockstep_broadcast, x, lane)
#define ls_shuffle(x, lane) LS_NUMBERED_(LS_EXCHANGE_, __lockstep_shuffle, x, lane)

#else

/* Every lane built-in evaluates this first; kernels.h makes it refuse a launch. */
#ifndef LS_OBSERVE_LANES_
#define LS_OBSERVE_LANES_() ((void)0)
#endif

#define ls_lane() (LS_OBSERVE_LANES_(), 0)
#define ls_gang_size() (LS_OBSERVE_LANES_(), 1)
#define ls_any(c) (LS_OBSERVE_LANES_(), !!(c))
#define ls_ballot(c) ((uint64_t)ls_any(c))
#define LS_REDUCE_(operation, x) (LS_OBSERVE_LANES_(), (x))
#define ls_scan_add(x) (LS_OBSERVE_LANES_(), (void)(x), (LS_TYPE_OF_(x))0)
#define ls_scan_and(x) (LS_OBSERVE_LANES_(), (void)(x), (LS_TYPE_OF_(x)) - 1)
#define ls_scan_or(x) ls_scan_add(x)
#define ls_broadcast(x, lane) (LS_OBSERVE_LANES_(), (void)(lane), (x))
#define ls_shuffle(x, lane) ls_broadcast(x, lane)

#endif

#define ls_all(c) (!ls_any(!(c)))
#define ls_none(c) (!ls_any(c))
#define ls_reduce_add(x) LS_REDUCE_(add, x)
#define ls_reduce_mul(x) LS_REDUCE_(mul, x)
#define ls_reduce_min(x) LS_REDUCE_(min, x)
#define ls_reduce_max(x) LS_REDUCE_(max, x)
#define ls_reduce_and(x) LS_REDUCE_(and, x)
#define ls_reduce_or(x) LS_REDUCE_(or, x)
#define ls_reduce_xor(x) LS_REDUCE_(xor, x)
#define ls_rotate(x, by) ls_shuffle(x, (unsigned)ls_lane() + (unsigned)(by))
#ifdef __LOCKSTEP__
#define ls_first(x) ls_broadcast(x, __builtin_ctzll(ls_ballot(1)))
#else
#define ls_first(x) ls_broadcast(x, 0)
#endif

#endif

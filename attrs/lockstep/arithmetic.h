/* Hints, and arithmetic that C lacks. These are plain C and work anywhere; in SPMD code the core
 * replaces calls of the __lockstep_plain_ functions with something better. */
#ifndef LOCKSTEP_ARITHMETIC_H
#define LOCKSTEP_ARITHMETIC_H

#include "annotations.h"
#include <stdint.h>

#ifdef __GNUC__
#define ls_assume(c) ((c) ? (void)0 : __builtin_unreachable())
#define ls_prefetch(p) __builtin_prefetch(p)
#define LS_SQRTF_ __builtin_sqrtf
#else
#include <math.h>
#define ls_assume(c) ((void)(c))
#define ls_prefetch(p) ((void)(p))
#define LS_SQRTF_ sqrtf
#endif

static inline int __lockstep_plain_coherent(int condition) { return condition; }
static inline float __lockstep_plain_rsqrt(float x) { return 1.0f / LS_SQRTF_(x); }
static inline float __lockstep_plain_rcp(float x) { return 1.0f / x; }
/* Marks the store through its result as one that bypasses the caches. */
static inline void *__lockstep_plain_streamed(void *address) { return address; }

#define ls_coherent(c) __lockstep_plain_coherent(!!(c))
#define ls_rsqrt(x) __lockstep_plain_rsqrt((float)(x))
#define ls_rcp(x) __lockstep_plain_rcp((float)(x))
#define ls_stream_store(p, x) ((void)(*(__typeof__(*(p)) *)__lockstep_plain_streamed(p) = (x)))

/* The exact a + b or a - b, clamped to the type of `a`. Operands and result are sign- or
 * zero-extended as their type codes say. */
static inline uint64_t __lockstep_plain_saturate(uint64_t a, int a_type, uint64_t b, int b_type,
                                                 int subtract) {
    int is_signed = a_type >> 8 & 1, b_is_negative = (b_type >> 8 & 1) && b >> 63;
    uint64_t highest = UINT64_MAX >> (64 - 8 * (a_type & 0xff) + is_signed);
    uint64_t lowest = is_signed ? ~highest : 0, distance = b_is_negative ? 0 - b : b;
    if (b_is_negative == subtract) return distance > highest - a ? highest : a + distance;
    return distance > a - lowest ? lowest : a - distance;
}

/* Floating types saturate by themselves, at the infinities. */
#define LS_SATURATE_(n, sign, subtract, a, b)                                                      \
    __extension__({                                                                                \
        LS_TYPE_OF_(a) ls_a_##n = (a);                                                             \
        LS_TYPE_OF_(b) ls_b_##n = (b);                                                             \
        (void)sizeof(                                                                              \
            char[LS_IS_FLOATING_(ls_a_##n) || sizeof(ls_a_##n + ls_b_##n) <= 8 ? 1 : -1]);         \
        (__typeof__(ls_a_##n))(LS_IS_FLOATING_(ls_a_##n)                                           \
                                   ? (__typeof__(ls_a_##n))(ls_a_##n sign(__typeof__(ls_a_##n))    \
                                                                ls_b_##n)                          \
                                   : (__typeof__(ls_a_##n))__lockstep_plain_saturate(              \
                                         (uint64_t)ls_a_##n, LS_TYPE_CODE_(ls_a_##n),              \
                                         (uint64_t)ls_b_##n, LS_TYPE_CODE_(ls_b_##n), subtract));  \
    })
#define ls_add_sat(a, b) LS_NUMBERED_(LS_SATURATE_, +, 0, a, b)
#define ls_sub_sat(a, b) LS_NUMBERED_(LS_SATURATE_, -, 1, a, b)

#endif

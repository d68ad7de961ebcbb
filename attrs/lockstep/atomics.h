/* Relaxed atomics on plain memory. They work anywhere; in SPMD code the core replaces calls of
 * __lockstep_plain_atomic with one instruction. */
#ifndef LOCKSTEP_ATOMICS_H
#define LOCKSTEP_ATOMICS_H

#include "annotations.h"
#include <stdint.h>

/* The operations that the compilers' own built-ins lack, for some type. */
enum { LS_ATOMIC_ADD_, LS_ATOMIC_MIN_, LS_ATOMIC_MAX_ };

#define LS_ATOMIC_LOOP_(type)                                                                      \
    {                                                                                              \
        type x = *(type *)value, old, next;                                                        \
        __atomic_load((type *)address, &old, __ATOMIC_RELAXED);                                    \
        do                                                                                         \
            next = operation == LS_ATOMIC_ADD_                         ? old + x                   \
                   : (operation == LS_ATOMIC_MIN_ ? x < old : x > old) ? x                         \
                                                                       : old;                      \
        while (!__atomic_compare_exchange((type *)address, &old, &next, 1, __ATOMIC_RELAXED,       \
                                          __ATOMIC_RELAXED));                                      \
        *(type *)value = old;                                                                      \
        return;                                                                                    \
    }

/* `long` and `long long` share a type code, so the 64-bit cases may alias either. */
typedef int64_t __attribute__((may_alias)) ls_int64_alias_;
typedef uint64_t __attribute__((may_alias)) ls_uint64_alias_;

/* Combines `*value` into `*address`, and leaves the old contents in `*value`. */
static inline void __lockstep_plain_atomic(void *value, int type, void *address, int operation) {
    /* Sums wrap round, so they are done without a sign. */
    switch (operation == LS_ATOMIC_ADD_ && type < 0x200 ? type & 0xff : type) {
    case 0x004: LS_ATOMIC_LOOP_(uint32_t)
    case 0x008: LS_ATOMIC_LOOP_(ls_uint64_alias_)
    case 0x104: LS_ATOMIC_LOOP_(int32_t)
    case 0x108: LS_ATOMIC_LOOP_(ls_int64_alias_)
    case 0x304: LS_ATOMIC_LOOP_(float)
    default: LS_ATOMIC_LOOP_(double)
    }
}

#define LS_ATOMIC_(n, operation, p, x)                                                             \
    __extension__({                                                                                \
        LS_TYPE_OF_(*(p)) ls_value_##n = (LS_TYPE_OF_(*(p)))(x);                                   \
        (void)sizeof(char[sizeof ls_value_##n == 4 || sizeof ls_value_##n == 8 ? 1 : -1]);         \
        __lockstep_plain_atomic(&ls_value_##n, LS_TYPE_CODE_(ls_value_##n), (void *)(p),           \
                                operation);                                                        \
        ls_value_##n;                                                                              \
    })
#define LS_ATOMIC_CAS_(n, p, expected, x)                                                          \
    __extension__({                                                                                \
        LS_TYPE_OF_(*(p)) ls_old_##n = (LS_TYPE_OF_(*(p)))(expected);                              \
        __atomic_compare_exchange_n(p, &ls_old_##n, x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);     \
        ls_old_##n;                                                                                \
    })

#define ls_atomic_add(p, x) LS_NUMBERED_(LS_ATOMIC_, LS_ATOMIC_ADD_, p, x)
#define ls_atomic_min(p, x) LS_NUMBERED_(LS_ATOMIC_, LS_ATOMIC_MIN_, p, x)
#define ls_atomic_max(p, x) LS_NUMBERED_(LS_ATOMIC_, LS_ATOMIC_MAX_, p, x)
#define ls_atomic_and(p, x) __atomic_fetch_and(p, x, __ATOMIC_RELAXED)
#define ls_atomic_or(p, x) __atomic_fetch_or(p, x, __ATOMIC_RELAXED)
#define ls_atomic_xor(p, x) __atomic_fetch_xor(p, x, __ATOMIC_RELAXED)
#define ls_atomic_exchange(p, x) __atomic_exchange_n(p, x, __ATOMIC_RELAXED)
#define ls_atomic_cas(p, expected, x) LS_NUMBERED_(LS_ATOMIC_CAS_, p, expected, x)

#endif

// RUN: %compile -O0 %isa=sse2 %s -o %t -latomic && %t
// RUN: %compile -O2 %isa=%best_isa %s -o %t -latomic && %t
#include "agree.h"
#include <stdatomic.h>

/* Each input has cells of its own, so the order of the lanes does not matter. */
static uint64_t test_standard(int i) {
    static _Atomic int cells[INPUTS];
    static atomic_flag flags[INPUTS];
    _Atomic int *cell = &cells[i];
    int expected = i | 1;
    atomic_store_explicit(cell, i, memory_order_release);
    uint64_t sum = atomic_compare_exchange_strong(cell, &expected, 50);
    sum = mix(sum, expected + atomic_fetch_sub_explicit(cell, 3, memory_order_acq_rel));
    sum = mix(sum, *cell *= 3);
    sum = mix(sum, atomic_exchange(cell, -i));
    atomic_thread_fence(memory_order_seq_cst);
    atomic_signal_fence(memory_order_acquire);
    atomic_flag_clear(&flags[i]);
    sum = mix(sum, atomic_flag_test_and_set(&flags[i]));
    sum = mix(sum, atomic_flag_test_and_set(&flags[i]));
    return mix(sum, atomic_load_explicit(cell, memory_order_acquire));
}

static uint64_t test_other_types(int i) {
    struct triple {
        long parts[3];
    };
    static _Atomic float reals[INPUTS];
    static _Atomic(const char *) pointers[INPUTS];
    static _Atomic struct triple triples[INPUTS];
    reals[i] = i;
    reals[i] += 0.5f;
    pointers[i] = "abc";
    pointers[i]++;
    triples[i] = (struct triple){{1, i, 3}};
    struct triple copy = triples[i];
    return mix(bits(reals[i]), *pointers[i] + copy.parts[1]);
}

static uint64_t test_gnu(int i) {
    static signed char bytes[INPUTS];
    static uint64_t words[INPUTS];
    __sync_lock_release(&words[i]);
    __atomic_store_n(&bytes[i], -i, i & 1 ? __ATOMIC_RELAXED : __ATOMIC_SEQ_CST);
    uint64_t sum = (uint8_t)__atomic_nand_fetch(&bytes[i], 0x5a, __ATOMIC_RELAXED);
    sum = mix(sum, __atomic_or_fetch(&bytes[i], 3, __ATOMIC_RELAXED));
    sum = mix(sum, __sync_add_and_fetch(&words[i], noise(i)));
    sum = mix(sum, __sync_fetch_and_xor(&words[i], noise(i & ~1)));
    sum = mix(sum, __sync_bool_compare_and_swap(&words[i], 0, 7));
    sum = mix(sum, __sync_val_compare_and_swap(&words[i], 7, 8));
    __sync_synchronize();
    return mix(sum, __sync_lock_test_and_set(&words[i], 1));
}

#define TESTS(X) X(standard) X(other_types) X(gnu)
RUN_TESTS(TESTS)

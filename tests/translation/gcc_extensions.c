// REQUIRES: gcc
// RUN: %compile -O0 %isa=sse2 %s -o %t && %t
// RUN: %compile -O2 %isa=%best_isa %s -o %t && %t
#include "agree.h"

static uint64_t test_nested_functions(int i) {
    int total = 1;
    void add(int x) { total = total * 3 + x; }
    add(i);
    add(2);
    return total;
}

static uint64_t test_variable_structs(int i) {
    int n = i % 5 + 1;
    struct {
        char text[n];
        int after;
        unsigned flags : 3;
    } a, b;
    memset(a.text, i, n);
    a.after = i * 7;
    a.flags = i;
    b = a;
    return mix(b.text[n - 1], b.after + b.flags + sizeof b);
}

static uint64_t test_storage_order(int i) {
    union {
        struct __attribute__((scalar_storage_order("big-endian"))) {
            uint32_t word;
        } big;
        uint8_t bytes[4];
    } u;
    u.big.word = noise(i);
    return u.bytes[0];
}

static uint64_t test_decimals(int i) { return (uint64_t)((_Decimal64)i * 1.1DD * 100); }

static uint64_t test_shuffles(int i) {
    typedef short shorts __attribute__((vector_size(8)));
    shorts a = {i, 2, 3, 4}, b = a * 5, order = {i, i + 3, 7, 0};
    shorts c = __builtin_shuffle(a, b, order) + __builtin_shuffle(b, order);
    return (uint64_t)c;
}

typedef union __attribute__((transparent_union)) {
    const int *whole;
    const float *real;
} either;

static int first_of(either e) { return *e.whole; }

static uint64_t test_odds_and_ends(int i) {
    int sum = 0;
#pragma GCC unroll 4
#pragma GCC ivdep
    for (int k = 0; k < i; k++) sum += k;
    return mix(sum, first_of(&i) + __builtin_add_overflow_p(i, 100, (signed char)0) +
                        __builtin_speculation_safe_value(i));
}

#define TESTS(X)                                                                                   \
    X(nested_functions)                                                                            \
    X(variable_structs) X(storage_order) X(decimals) X(shuffles) X(odds_and_ends)
RUN_TESTS(TESTS)

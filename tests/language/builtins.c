/* Each lane built-in on each type, under a mask, against its definition as a loop over lanes. */
// RUN: %compile -O2 %isa=%best_isa %s -o %t -lm && %t
// RUN: %compile -O0 %isa=sse2 -DGANG=64 -DFEW_TYPES %s -o %t -lm && %t
#include <lockstep.h>
#include <math.h>
#include <stdio.h>

#ifndef GANG
#define GANG 8
#endif

static int failures;

#define EXPECT(condition)                                                                          \
    if (!(condition)) failures++, printf("%s: lane %d: %s\n", __func__, lane, #condition)

/* Lanes 0 and 1 are off, so that the first active lane is not the first lane. */
static int is_on(int lane) { return lane % 8 > 1 && lane % 8 != 5; }

/* A sum or a product of these is exact in every floating type. */
#define VALUE(type, lane) ((type)((lane) < 8 ? (lane) * 5 % 7 - 2 + ((lane) == 6) : 1))

#define TEST_NUMBERS(name, type)                                                                   \
    static __spmd_gang(GANG) void numbers_in_lanes_##name(type got[][GANG]) {                      \
        int lane = ls_lane();                                                                      \
        type x = VALUE(type, lane);                                                                \
        _Static_assert(_Generic(ls_reduce_add(x), type: 1, default: 0), "the type is kept");       \
        if (!is_on(lane)) return;                                                                  \
        got[0][lane] = ls_reduce_add(x), got[1][lane] = ls_reduce_mul(x);                          \
        got[2][lane] = ls_reduce_min(x), got[3][lane] = ls_reduce_max(x);                          \
        got[4][lane] = ls_scan_add(x), got[5][lane] = ls_first(x);                                 \
        got[6][lane] = ls_broadcast(x, GANG + 3), got[7][lane] = ls_shuffle(x, lane | 6);          \
        got[8][lane] = ls_rotate(x, -1);                                                           \
        foreach_unique (v, x) got[9][lane] = (type)ls_reduce_add(1) + v;                           \
    }                                                                                              \
    static void numbers_##name(void) {                                                             \
        type got[10][GANG], sum = 0, product = 1, low = VALUE(type, 2), high = low;                \
        numbers_in_lanes_##name(got);                                                              \
        for (int lane = 0; lane < GANG; lane++) {                                                  \
            if (!is_on(lane)) continue;                                                            \
            type x = VALUE(type, lane), alike = 0;                                                 \
            for (int k = 0; k < GANG; k++) alike += is_on(k) && VALUE(type, k) == x;               \
            EXPECT(got[4][lane] == sum && got[5][lane] == VALUE(type, 2));                         \
            EXPECT(got[6][lane] == VALUE(type, 3) && got[7][lane] == VALUE(type, lane | 6));       \
            EXPECT(!is_on(lane - 1) || got[8][lane] == VALUE(type, lane - 1));                     \
            EXPECT(got[9][lane] == (type)(alike + x));                                             \
            sum += x, product *= x, low = x < low ? x : low, high = x > high ? x : high;           \
        }                                                                                          \
        int lane = GANG - 1;                                                                       \
        EXPECT(got[0][lane] == sum && got[1][lane] == product);                                    \
        EXPECT(got[2][lane] == low && got[3][lane] == high);                                       \
    }

#define BITS(type, lane) ((type)(0x8181818181818181 | 0x0101010101010101ull << (lane) % 7))

#define TEST_BITS(name, type)                                                                      \
    static __spmd_gang(GANG) void bits_in_lanes_##name(type got[][GANG]) {                         \
        int lane = ls_lane();                                                                      \
        type x = BITS(type, lane);                                                                 \
        if (!is_on(lane)) return;                                                                  \
        got[0][lane] = ls_reduce_and(x), got[1][lane] = ls_reduce_or(x);                           \
        got[2][lane] = ls_reduce_xor(x), got[3][lane] = ls_scan_and(x);                            \
        got[4][lane] = ls_scan_or(x);                                                              \
        got[5][lane] = ls_add_sat(x, x), got[6][lane] = ls_sub_sat((type)lane, x);                 \
    }                                                                                              \
    static void bits_##name(void) {                                                                \
        type got[7][GANG], all = (type) - 1, any = 0, odd = 0;                                     \
        bits_in_lanes_##name(got);                                                                 \
        for (int lane = 0; lane < GANG; lane++) {                                                  \
            if (!is_on(lane)) continue;                                                            \
            type x = BITS(type, lane);                                                             \
            EXPECT(got[3][lane] == all && got[4][lane] == any);                                    \
            EXPECT(got[5][lane] == ls_add_sat(x, x) && got[6][lane] == ls_sub_sat((type)lane, x)); \
            all &= x, any |= x, odd ^= x;                                                          \
        }                                                                                          \
        int lane = GANG - 1;                                                                       \
        EXPECT(got[0][lane] == all && got[1][lane] == any && got[2][lane] == odd);                 \
    }

#ifdef FEW_TYPES
#define INTEGERS(X) X(i8, int8_t) X(u32, uint32_t)
#define OTHERS(X) X(f64, double)
#else
#define INTEGERS(X) X(i8, int8_t) X(u16, uint16_t) X(i32, int32_t) X(u64, uint64_t)
#define OTHERS(X)                                                                                  \
    X(i128, __int128) X(f16, _Float16) X(f32, float) X(f64, double) X(extended, long double)
#endif

INTEGERS(TEST_NUMBERS)
INTEGERS(TEST_BITS)
OTHERS(TEST_NUMBERS)

static __spmd_gang(GANG) void votes_in_lanes(uint64_t *got, int *order) {
    int lane = ls_lane();
    __uniform int turns = 0;
    if (!is_on(lane)) return;
    got[0] = ls_ballot(lane % 2);
    got[1] =
        ls_any(lane == 5) + 2 * ls_all(lane > 1) + 4 * ls_none(lane == 0) + 8 * ls_any(lane * 0.1);
    foreach_active (k) order[turns++] = k + ls_reduce_add(lane);
}

static void votes(void) {
    uint64_t got[2], odd = 0;
    int order[GANG], turns = 0, lane;
    votes_in_lanes(got, order);
    for (lane = 0; lane < GANG; lane++) {
        if (!is_on(lane)) continue;
        odd |= (uint64_t)(lane % 2) << lane;
        EXPECT(order[turns++] == 2 * lane);
    }
    EXPECT(got[0] == odd && got[1] == 14);
}

static __spmd_gang(GANG) void hints_and_atomics(void) {
    enum { N = 77 };
    float streamed[N], reciprocals[N], total = 0;
    int tickets[N], next = 0, lowest = 99, owner = -1, swapped = 0;
    uint64_t highest = 0, bits = 0;
    foreach (i, 0, N) {
        ls_assume(i < N);
        ls_prefetch(&streamed[i + 1]);
        if (ls_coherent(i >= 0)) ls_stream_store(&streamed[i], ls_rsqrt(i + 1));
        reciprocals[i] = ls_rcp(i + 1);
        tickets[i] = ls_atomic_add(&next, 2);
        ls_atomic_add(&total, 0.5f);
        ls_atomic_min(&lowest, 30 - i);
        ls_atomic_max(&highest, (uint64_t)i << 57);
        ls_atomic_or(&bits, 1ull << i % 40);
        ls_atomic_exchange(&swapped, i);
        if (i > 10) ls_atomic_cas(&owner, -1, i);
    }
    int lane;
    for (lane = 0; lane < N; lane++) {
        EXPECT(fabs(streamed[lane] * sqrt(lane + 1) - 1) < 0x1p-22);
        EXPECT(fabs(reciprocals[lane] * (lane + 1.0) - 1) < 0x1p-22 && tickets[lane] == 2 * lane);
    }
    EXPECT(total == N * 0.5f && lowest == 31 - N && owner == 11 && swapped == N - 1);
    EXPECT(highest == (N - 1ull) << 57 && bits == (1ull << 40) - 1);
}

#define RUN_NUMBERS(name, type) numbers_##name();
#define RUN_BITS(name, type) bits_##name();

int main(void) {
    INTEGERS(RUN_NUMBERS)
    INTEGERS(RUN_BITS)
    OTHERS(RUN_NUMBERS)
    votes();
    hints_and_atomics();
    return failures != 0;
}

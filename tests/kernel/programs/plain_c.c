/* The C that a GPU must run too: one function gives the same answers in a kernel and on the host.
 * RUN: %compile -O2 %isa=host %option-dump=%t.d %s -o %t -lm && %on_threads %t
 * RUN: %assemble_ptx %t.d/plain_c.ptx
 * RUN: %compile -O0 %isa=sse2 %option-gpu=none %s -o %t && %t
 */
#include "harness.h"

#include <stdatomic.h>

enum { N = 70, ANSWERS = 16 };

struct colour {
    uint8_t r, g, b;
};
struct fields {
    unsigned low : 3;
    int middle : 11;
    unsigned long long high : 40;
};
struct large {
    _Alignas(32) double values[6];
    _Bool flag;
};

static const char *const NAMES[] = {"zero", "one", "three"};

static uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__attribute__((noinline)) static struct colour rotate(struct colour c) {
    return (struct colour){c.g, c.b, c.r};
}

__attribute__((noinline)) static struct large doubled(struct large l, int i) {
    l.values[i % 6] *= 2;
    return l;
}

static uint64_t sum_of_array(int length, uint32_t x) {
    uint32_t values[length];
    uint64_t sum = 0;
    foreach (k, 0, length) values[k] = scramble(x + k);
    for (int k = length; k--;) sum = 3 * sum + values[(k + x) % length];
    return sum;
}

static void answer(int i, struct large l, _Bool yes, __int128 big, uint64_t *out) {
    uint32_t x = scramble(i), product;
    uint64_t wide = (uint64_t)x << 29 | i;
    struct colour c = rotate((struct colour){(uint8_t)x, (uint8_t)(x >> 8), (uint8_t)i});
    struct fields f = {x & 7, (int)(x % 1000) - 500, wide & 0xffffffffff};
    char bytes[40];
    memset(bytes, i, sizeof bytes);
    memcpy(bytes + i % 9, NAMES[i % 3], 4 + (i % 3 == 2));
    memmove(bytes + 1, bytes, 20 + i % 7);
    *out++ = fibonacci(i % 9);
    *out++ = c.r + 256 * c.g + 65536 * c.b;
    *out++ = (f.middle += 3) + f.low + f.high;
    *out++ = (uint64_t)(doubled(l, i).values[i % 4] * 4) + l.flag + 2 * yes;
    *out++ = sum_of_array(1 + i % 5, x);
    *out++ = bytes[i % 13] + 256 * bytes[4];
    *out++ = __builtin_popcountll(wide) + 100 * __builtin_clz(x | 1) +
             10000 * __builtin_ctzll(wide | 1ull << 63);
    *out++ = __builtin_bswap64(wide) ^ __builtin_bswap16((uint16_t)x);
    *out++ = __builtin_mul_overflow(x, 300u, &product) ? 1 : product;
    *out++ = abs((int)x - 9000000) + llabs(-(long long)wide);
    *out++ = (uint64_t)(big * x / (i + 3) >> 20) + (uint64_t)(big % (x + 1));
    *out++ = (uint64_t)(double)(wide >> 4) + (uint64_t)(x * 1e10);
    *out++ = (uint64_t)(float)((_Float16)(i * 0.25f) * (_Float16)8);
    *out++ = ls_add_sat((int8_t)x, (int8_t)i) + 1000 * ls_sub_sat((uint16_t)i, (uint16_t)30);
    *out++ = wide / (x % 100 + 1) + (int)x % (i - 100);
    switch (x % 5) {
    case 0: *out = 5; break;
    case 1: *out = 50; break;
    case 3: *out = x; break;
    default: *out = ls_coherent(i > 3);
    }
}

__kernel void answer_all(_Bool yes, struct large l, __int128 big, uint64_t *out) {
    int i = ls_group_id(0) * ls_local_size(0) + ls_local_id(0);
    ls_prefetch(out + i);
    if (i < N) answer(i, l, yes, big, out + i * ANSWERS);
}

struct counters {
    atomic_int sum;
    atomic_ushort narrow;
    atomic_uchar bits;
    _Atomic double real;
    atomic_llong highest;
    double plain;
    int streamed[N];
};

__kernel void count(struct counters *c) {
    int i = ls_global_id(0), own = i;
    __atomic_fetch_add(&own, 1, __ATOMIC_SEQ_CST);
    __atomic_compare_exchange_n(&own, &(int){i}, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    c->sum += own;
    atomic_fetch_sub_explicit(&c->narrow, 3, memory_order_acq_rel);
    atomic_fetch_or(&c->bits, 1 << i % 7);
    atomic_thread_fence(memory_order_seq_cst);
    long long seen = atomic_load(&c->highest);
    while (seen < i && !atomic_compare_exchange_weak(&c->highest, &seen, i)) continue;
    if (i == 5) atomic_store(&c->real, 2.5);
    ls_atomic_add(&c->plain, 0.5);
    ls_stream_store(&c->streamed[i], i);
}

__kernel void nothing(void) {}

int main(void) {
    static uint64_t got[N * ANSWERS], want[ANSWERS];
    static struct counters counters[1];
    const struct large l = {{1.25, 2.5, 3.75, 5, 6.25, 7.5}, 1};
    const __int128 big = (__int128)123456789123456789 << 30;
    open_device();
    RUN(got, ls_grid1(N, 32), answer_all(1, l, big, data));
    for (int i = 0; i < N; i++) {
        answer(i, l, 1, big, want);
        for (int k = 0; k < ANSWERS; k++) EXPECT_AT(100 * i + k, got[i * ANSWERS + k], want[k]);
    }
    RUN(counters, ls_grid1(N, 35), count(data));
    EXPECT(counters->sum == N * (N + 1) / 2 && counters->narrow == 65536 - 3 * N &&
           counters->bits == 127);
    EXPECT(counters->highest == N - 1 && counters->real == 2.5 && counters->plain == N / 2 &&
           counters->streamed[9] == 9);
    EXPECT_OK(ls_launch(device, ls_grid1(N, 0), nothing()));
    return finish();
}

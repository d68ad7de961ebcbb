// RUN: %compile -O0 %isa=sse2 %s -o %t && %t
// RUN: %compile -O2 %isa=%best_isa %s -o %t && %t
// RUN: %compile -O2 %isa=%best_isa -fwrapv -funsigned-char -fno-strict-aliasing %s -o %t && %t
#include "agree.h"
#include <limits.h>
#include <stdlib.h>

static uint64_t test_narrow(int i) {
    signed char a = (signed char)noise(i);
    unsigned short b = (unsigned short)noise(i + 1);
    char c = (char)noise(i + 2);
    _Bool odd = i & 1, large = b > 30000;
    a += b >> 3;
    b *= c;
    odd ^= large;
    return mix(mix(a / (c | 1), b % (i + 1)), mix(odd + ~large, -odd + (a >> (i & 7)) + c));
}

static uint64_t test_wide(int i) {
    __int128 a = (__int128)(int64_t)noise(i) * (int64_t)noise(i + 1);
    unsigned __int128 b = (unsigned __int128)a << i | ((unsigned __int128)0xabcd << 100);
    a = a / (i - 100) + (a >> i) + (__int128)(b % 1000003) + ((__int128)-3 * 2);
    return mix(mix(a >> 64, a), mix(b >> 64, bits((double)a) + (a < 0)));
}

static uint64_t test_idioms(int i) {
    uint32_t a = noise(i), n = i & 31;
    uint8_t byte = a;
    int x = (int)a / 2, y = (int)noise(i + 1) / 2;
    uint32_t rotated = (a << n | a >> (-n & 31)) ^ (a >> 7 | a << 25);
    byte = byte << 3 | byte >> 5;
    return mix(mix(rotated, byte), mix((x < y ? x : y) + (a > 99u ? a : 99u), abs(x) + labs(y)));
}

static uint64_t test_bit_counts(int i) {
    uint64_t a = noise(i) >> (i & 63) | 1ull << (i * 7 & 63);
    unsigned b = (unsigned)a | 64;
    uint64_t sum = mix(__builtin_popcountll(a), __builtin_popcount(b));
    sum = mix(sum, __builtin_clzll(a) * 64 + __builtin_clz(b));
    sum = mix(sum, __builtin_ctzl(a) * 64 + __builtin_ctz(b));
    sum = mix(sum, __builtin_ffs(i) * 64 + __builtin_ffsll(a));
    sum = mix(sum, __builtin_clrsb(i - 9) * 64 + __builtin_clrsbll(a) + __builtin_parityll(a));
    return mix(sum, __builtin_bswap16(b) + __builtin_bswap32(b) + __builtin_bswap64(a));
}

static uint64_t test_overflow(int i) {
    int a = (int)noise(i), sum;
    unsigned b = noise(i + 1), difference;
    long long product;
    uint64_t mixed;
    signed char small;
    int flags = __builtin_add_overflow(a, (int)b, &sum);
    flags = flags * 2 + __builtin_sub_overflow(b, a, &difference);
    flags = flags * 2 + __builtin_smulll_overflow((long long)noise(i) >> (i & 63), a, &product);
    flags = flags * 2 + __builtin_mul_overflow(noise(i) >> (i & 63), a % 5, &mixed);
    flags = flags * 2 + __builtin_add_overflow(i, 90, &small);
    return mix(mix(mix(flags, sum), mix(difference, product)), mixed + small);
}

static uint64_t test_hints(int i) {
    static const _Alignas(16) int table[4] = {3, 1, 4, 1};
    const int *aligned = __builtin_assume_aligned(table, 16);
    __builtin_prefetch(aligned + 1, 0, 1);
    if (i < 0) __builtin_unreachable();
    if (__builtin_expect(i > 1000, 0)) __builtin_trap();
    return aligned[i & 3] + (__builtin_constant_p(i) ? i * 2 : i + i) +
           (__builtin_object_size(aligned + (i & 3), 0) >= sizeof(int));
}

static uint64_t test_switches(int i) {
    uint64_t result = 0;
    switch ((i - 30) * 1000) {
        int scaled;
    case INT_MIN ... - 20000: result = 1; break;
    case -3000 ... - 2990:
    case 0: result = 2; /* fall through */
    case 5000 ... 25000:
        scaled = i * 3;
        result += scaled;
        break;
    default: result = 4;
    }
    switch ((unsigned char)(i * 5)) {
    case 250 ... 255: return result + 10;
    case 100 ... 200: result *= 7;
    }
    switch (noise(i) | 0xfffffffffffffff0) {
    case UINT64_MAX - 2 ... UINT64_MAX: return result + 100;
    default: return result;
    }
}

static uint64_t test_jumps(int i) {
    uint64_t sum = 0;
    int n = i;
    if (i & 1) goto middle;
    while (n > 0 && sum != 12345) {
        sum = mix(sum, n);
    middle:
        if (--n % 7 == 3) continue;
        do {
            if (sum % 5 == 0 && n < 20) goto done;
        } while (++sum % 3);
    }
done:
    return sum;
}

static uint64_t test_pointers(int i) {
    static const short table[8][3] = {{1, 2, 3}, {4, 5, 6}, [5] = {7, 8, 9}, {10, 11, 12}};
    const short (*row)[3] = table + 7, *first = table[0];
    size_t back = i % 7 + 1;
    unsigned column = i % 3 + 1;
    const short *picked = &(row - back)[0][column - 1], *low = picked < row[-3] ? picked : row[-3];
    return mix(mix(*picked, table[back - 1][2]), mix(low - first, (uintptr_t)picked & 1));
}

#define TESTS(X)                                                                                   \
    X(narrow) X(wide) X(idioms) X(bit_counts) X(overflow) X(hints) X(switches) X(jumps) X(pointers)
RUN_TESTS(TESTS)

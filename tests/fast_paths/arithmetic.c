/* Narrow lanes, paired products, division without a divider, and counts after divergent loops. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse2 -O2 -ffp-contract=off
#include "../language/trial.h"

/* Bytes that are often 0 or 255, where a wrong range would show. */
static void make_bytes(const int *in, unsigned char *bytes) {
    for (int i = 0; i < ROOM; i++)
        bytes[i] = in[i] < 30 ? 0 : in[i] < 70 ? 255 : (unsigned char)(in[i] * 37);
}

TRIAL(narrow_ranges) {
    unsigned char p[ROOM];
    make_bytes(in, p);
    foreach (i, 0, n) {
        int a = p[i], b = p[i + 400], t = p[i + 800];
        signed char s = (signed char)p[i + 1200];
        out[i] = (a * t + b * (255 - t) + 127) / 255;
        out[i + 400] = (a * t + b * t) >> 8;
        out[i + 800] = abs(a * 128 - b * 128) + (a * 129 - b * 129 < s);
        out[i + 1200] = (a * (255 - a)) / 3 + (s * s >> 2) + s * b / 7 % 5;
        out[i + 1600] = (a - b > t ? a - b : t) + (int)((unsigned)(a - b) >> 4) + (a * 257 > 40000);
        out[i + 2000] = (unsigned char)((a << 9) + b * 999) + (short)(a * b * t) + ((a * b) % 1000);
    }
    return 0;
}

static unsigned char to_byte(int x) { return x < 0 ? 0 : x > 255 ? 255 : x; }
static short to_short(int x) { return x >= 32767 ? 32767 : x <= -32768 ? -32768 : x; }

/* The last three only resemble clamps. */
TRIAL(narrowing_clamps) {
    foreach (i, 0, n) {
        int x = in[i] * 9 - 300;
        unsigned char above = x > 199 ? 200 : x, below = x <= 3 ? 3 : x;
        unsigned char jumps = x < 0 ? 7 : x > 255 ? 255 : x;
        unsigned char crossed = x < 90 ? 90 : x > 20 ? 20 : x;
        unsigned char other = x < 0 ? 0 : in[i] > 50 ? 50 : in[i];
        out[i] = to_byte(x) + 256 * to_short(x * 200);
        out[i + 400] = above + 256 * below;
        out[i + 800] = jumps + 256 * crossed + 65536 * other;
    }
    return 0;
}

TRIAL(sums_of_products) {
    unsigned char p[ROOM];
    short words[ROOM];
    make_bytes(in, p);
    for (int i = 0; i < ROOM; i++) words[i] = in[i] < 50 ? SHRT_MIN : (short)(in[i] * 331);
    int mixed = 5, some = 0;
    unsigned wrapping = 0;
    foreach (i, 0, n) {
        mixed -= p[i] * (signed char)p[i + 1];
        wrapping += (unsigned)(words[i] * words[i + 7]);
        if (in[i] & 1) some += p[i] * p[i + 2];
    }
    out[0] = mixed, out[1] = some;
    return wrapping;
}

TRIAL(high_bits_of_products) {
    short words[ROOM], high[ROOM] = {0};
    for (int i = 0; i < ROOM; i++) words[i] = (short)(in[i] * 661);
    foreach (i, 0, n) {
        high[i] = (short)((long long)words[i] * words[i + 1] >> 20);
        high[i + 400] = (short)((long long)words[i] * 17 >> 32);
        high[i + 800] = (short)(words[i] * words[i + 2] >> 20);
        high[i + 1200] = (short)((uint64_t)(uint16_t)words[i] * (uint16_t)words[i + 3] >> 40);
        high[i + 1600] = (short)((unsigned)(words[i] * words[i + 4]) >> 19);
    }
    for (int i = 0; i < ROOM; i++) out[i] = high[i];
    return 0;
}

TRIAL(sums_of_bytes) {
    unsigned char p[ROOM];
    make_bytes(in, p);
    int total = 3, distance = 0, some = 0;
    long long wide = -1;
    foreach (i, 0, n) {
        total += p[i];
        distance += abs(p[i] - p[i + 500]);
        wide -= p[i + 9];
        if (in[i] % 3) some += (signed char)p[i] + p[i + 1];
    }
    out[0] = total, out[1] = distance, out[2] = some;
    return (double)wide;
}

TRIAL(short_inner_loops) {
    unsigned char p[ROOM], q[ROOM] = {0};
    make_bytes(in, p);
    foreach (i, 0, n) {
        int window[3];
        for (int k = 0; k < 3; k++) window[k] = in[i + k];
        for (int k = 0; k < 3 && window[k] > 20; k++) out[i] += window[2 - k];
        for (int c = 0; c < 4; c++)
            q[4 * i + c] = (unsigned char)(p[4 * i + c] * p[4 * i + 3] / 255);
    }
    for (int i = 0; i < 4 * n; i++) out[1000 + i] = q[i];
    return 0;
}

TRIAL(uniform_divisors) {
    static const unsigned divisors[] = {1,     2,          3,          7,          255,       65535,
                                        65537, 0x7fffffff, 0x80000000, 0x80000001, 0xffffffff};
    for (unsigned k = 0; k < sizeof divisors / sizeof *divisors; k++) {
        unsigned d = divisors[k];
        int signed_d = k % 2 ? -(int)(d >> 1) - 2 : (int)(d >> 1) + 1 - (d == UINT_MAX);
        foreach (i, 0, n) {
            /* Near multiples of the divisor, and near the ends of the type. */
            unsigned x = i % 3 ? (unsigned)in[i] * 43000000u / d * d + (unsigned)(i % 5) - 2
                               : 0x80000000u * (unsigned)(i % 2) - (unsigned)in[i];
            unsigned short half = (unsigned short)x, short_d = (unsigned short)(d | 1);
            unsigned mix = x / d + 3 * (x % d) + 5u * (unsigned)(half / short_d);
            if (signed_d > -INT_MAX)
                mix += 7u * (unsigned)((int)x / signed_d) + (unsigned)((int)x % signed_d);
            out[i] = (int)((unsigned)out[i] * 31 + mix);
        }
    }
    return 0;
}

TRIAL(counts_after_loops) {
    foreach (i, 0, n) {
        int down = 90, up = 0;
        while (down > in[i]) down -= 3;
        for (; up < 40 && (in[i] + up) % 17; up++)
            if (in[i + up] == 3) break;
        out[i] = 100 * down + up;
    }
    return 0;
}

/* Each lane's copy is larger than the whole gang may put on the stack. */
static int sieve_sum(int limit) {
    char is_composite[limit];
    memset(is_composite, 0, (size_t)limit);
    int sum = 0;
    for (int p = 2; p < limit; p += 997) {
        sum += !is_composite[p];
        is_composite[limit - p] = 1;
    }
    return sum;
}

TRIAL(large_variable_length_arrays) {
    foreach (i, 0, n < 20 ? n : 20) out[i] = sieve_sum(2000000 + 997 * in[i] + 4);
    return 0;
}

/* Each setting lies at or past a bound beyond which all act alike. */
TRIAL(settings_beside_bytes) {
    static const int settings[] = {-70000, -511, -256, -255, -129, -1, 0, 255, 256, 510, 65536 + 7};
    unsigned char p[ROOM], *bytes = (unsigned char *)out;
    make_bytes(in, p);
    for (int k = 0; k < 11; k++, bytes += 1400) {
        int u = settings[k];
        foreach (i, 0, n / 2) {
            signed char s = (signed char)p[i];
            bytes[i] = (p[i] > u) + 2 * (p[i] == u) + 4 * (u >= s) + 8 * ((unsigned)u < p[i]) +
                       16 * ((unsigned)s < (unsigned)u);
            bytes[i + 200] = to_byte(p[i] + u);
            bytes[i + 400] = to_byte(p[i] - u);
            bytes[i + 600] = to_byte(u - s);
            bytes[i + 800] = (p[i] * u + p[i + 1] * (256 - u)) >> 8;
            bytes[i + 1000] = (p[i] * u) >> 9;
        }
    }
    return 0;
}

TRIAL(long_sums_and_counts) {
    unsigned char p[ROOM];
    short words[ROOM];
    make_bytes(in, p);
    for (int i = 0; i < ROOM; i++) words[i] = in[i] < 70 ? SHRT_MIN : (short)(in[i] * 331);
    int64_t squares = 0, mixed = 0, unsigned_products = 0;
    size_t bytes = 0, blanks = 0;
    foreach (i, 0, n) {
        squares += words[i] * words[i];
        mixed -= (p[i] - p[i + 1]) * words[i];
        unsigned_products += (unsigned)(p[i] * (signed char)p[i + 1]);
        bytes += p[i];
        if (p[i] == 0 || p[i] == 32 || p[i] == 255) blanks++;
    }
    out[0] = (int)bytes, out[1] = (int)blanks, out[2] = (int)(unsigned_products >> 20);
    return (double)(squares + mixed);
}

TRIAL(windows_whose_sums_outgrow_16_bits) {
    const uint8_t *bytes = (const uint8_t *)real;
    const int8_t *small = (const int8_t *)real;
    foreach (i, 0, n) {
        int sum = in[i] << 20, mixed = -sum;
        for (int y = 0; y < n % 5; y++)
            for (int x = 0; x < 7; x++) {
                sum += bytes[y * 40 + i + x] * 99;
                mixed += small[y * 40 + i + x] * 77 + (bytes[i + x] << 7);
            }
        out[i] = sum ^ mixed;
    }
    return 0;
}

/* Tables in registers, windows, paired gathers, transposes and compaction. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse4 -O2 -ffp-contract=off
#include "../language/trial.h"

#define FOUR(f, n) f(n), f((n) + 1), f((n) + 2), f((n) + 3)
#define SIXTEEN(f, n) FOUR(f, n), FOUR(f, (n) + 4), FOUR(f, (n) + 8), FOUR(f, (n) + 12)
#define SIXTY_FOUR(f, n)                                                                           \
    SIXTEEN(f, n), SIXTEEN(f, (n) + 16), SIXTEEN(f, (n) + 32), SIXTEEN(f, (n) + 48)
#define BYTE(n) ((n) * 151 + 7) % 256
#define SIGNED(n) (BYTE(n) - 128)

static const unsigned char bytes[] = {SIXTY_FOUR(BYTE, 0), SIXTY_FOUR(BYTE, 64),
                                      SIXTY_FOUR(BYTE, 128), SIXTY_FOUR(BYTE, 192)};
static const short signs[] = {SIXTY_FOUR(SIGNED, 0), SIXTEEN(SIGNED, 64), 1, -1, 3};
static const float weights[3][7] = {
    {0.5f, 1, 2, 3, 4, 5, 6}, {7, 8, 9}, {-1, -2, -3, -4, -5, -6, -7}};
static const int powers[] = {1, 10, 100, 1000, 10000};

TRIAL(tables) {
    foreach (i, 0, n) {
        int x = in[i];
        out[i] = bytes[(x * 7 + i) & 255] + 256 * signs[x % 83] +
                 (int)(weights[x % 3][i % 7] * 2) * powers[x / 20];
        if (x < 80) out[i] -= signs[x + 3] + (bytes + 100)[x];
    }
    return 0;
}

TRIAL(resampling) {
    float scale = 0.3f + (float)(n % 4) / 2;
    foreach (i, 0, n) {
        int at = (int)((float)i * scale);
        out[i] = in[at] + 100 * in[at + 1] + 10000 * in[(n - i) / 3];
        if (in[i] % 3) out[i] -= (int)(4 * real[(int)(700 - (float)i * scale)]);
    }
    return 0;
}

struct pair {
    short key, value;
};
struct point {
    float x, y, z;
};
struct quad {
    int a, b, c, d;
};

TRIAL(gathered_fields) {
    struct pair pairs[100];
    for (short i = 0; i < 100; i++) pairs[i] = (struct pair){i, (short)(in[i] - 50)};
    const struct point *points = (const struct point *)real;
    foreach (i, 0, n)
        if (i % 7)
            out[i] = pairs[in[i]].key * pairs[in[i]].value +
                     (int)(points[in[i]].x - 2 * points[in[i]].y + 4 * points[in[i]].z);
    return 0;
}

TRIAL(interleaved) {
    const struct quad *quads = (const struct quad *)in;
    foreach (i, 0, n) {
        struct quad q = quads[i];
        ((struct quad *)out)[i] = (struct quad){q.d, q.a + q.b, q.c - q.a, q.b};
    }
    foreach (i, 0, n) {
        int x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];
        out[1300 + 3 * i] = z, out[1301 + 3 * i] = x - y, out[1302 + 3 * i] = y;
    }
    foreach (i, 0, n) {
        int re = in[2 * i], im = in[2 * i + 1];
        out[2400 + 2 * i] = re * re - im * im, out[2401 + 2 * i] = 2 * re * im;
    }
    foreach (i, 0, n) out[3100 + 3 * i] = in[5 * i + 4] - in[5 * i + 1];
    return 0;
}

#define COMPACTION(type, share)                                                                    \
    TRIAL(keep_##type##_##share) {                                                                 \
        type kept[ROOM] = {0};                                                                     \
        int count = 0;                                                                             \
        foreach (i, 0, n)                                                                          \
            if (in[i] < (share)) kept[count++] = (type)(in[i] + i % 20 + 1);                       \
        for (int i = 0; i < ROOM; i++) out[i] = (int)kept[i];                                      \
        return count;                                                                              \
    }
// clang-format off
COMPACTION(char, 50) COMPACTION(short, 5) COMPACTION(short, 90) COMPACTION(float, 12) COMPACTION(int, 100)
COMPACTION(double, 60)
    // clang-format on

    static __attribute__((noinline)) __spmd void map_pairs(int n, const int *from, int *to) {
    foreach (i, 0, n) {
        to[4 * i] = from[4 * i + 1] * 3;
        to[4 * i + 1] = from[4 * i] + from[4 * i + 2];
        to[4 * i + 2] = from[4 * i + 1] - 1;
        to[4 * i + 3] = from[4 * i + 2] ^ 5;
    }
}

static __attribute__((noinline)) __spmd void widen_pixels(int n, const int *from, const int *scale,
                                                          int *to) {
    foreach (i, 0, n)
        for (int c = 0; c < 3; c++) to[3 * i + c] = from[2 * i + 1] * scale[c] + c;
}

/* Each later load may read what the iteration has just stored. */
TRIAL(fields_through_two_pointers) {
    map_pairs(n, in, out);
    map_pairs(n, out, out);
    map_pairs(n, out + 1, out);
    map_pairs(n, out, out + 1300);
    widen_pixels(n, in, in + 9, out + 2600);
    widen_pixels(n > 0, out + 3599, out + 3599, out + 3600);
    return 0;
}

TRIAL(mirrored_channels) {
    const unsigned char *from = (const unsigned char *)real;
    unsigned char *to = (unsigned char *)out;
    foreach (i, 0, n)
        for (int c = 0; c < 3; c++) to[3 * i + c] = from[3 * (n - 1 - i) + c] + c;
    foreach (i, 0, n)
        if (in[i] > 30) {
            out[2000 - 2 * i] = in[4 * (n - i) + 1];
            out[2001 - 2 * i] = in[4 * (n - i) + 2];
        }
    return 0;
}

TRIAL(cycles) {
    const int *middle = in + 100;
    foreach (i, -(n % 50), n)
        out[i + 50] =
            middle[i % 3] + 100 * middle[(i + n) & 3] + (int)(4e4f * real[(unsigned)i % 4]);
    return 0;
}

TRIAL(tables_known_at_run_time) {
    static _Alignas(4096) uint8_t pages[2][4096];
    uint8_t *bytes = (uint8_t *)out;
    /* The table comes to lie across the end of a page. */
    for (int start = 4096 - 260; start < 4100; start += 37) {
        uint8_t *table = (uint8_t *)pages + start;
        memcpy(table, real + start % 50, 256);
        foreach (i, 0, n) bytes[i] += table[(uint8_t)(in[i] * 7)];
        foreach (i, 0, n)
            if (in[i] & 1) bytes[400 + i] += (table + 128)[(int8_t)(in[i] * 5)] + table[in[i] & 31];
        foreach (i, 0, n) out[400 + i] += in[start % 1024 + (in[i] & 15)] + in[3 * (in[i] & 3) + 1];
    }
    return 0;
}

static __spmd void look_up_pairs(int n, const uint8_t *key, const uint8_t *table, uint8_t *to) {
    foreach (i, 0, n) {
        to[2 * i] = (uint8_t)(i + 9);
        to[2 * i + 1] = table[key[i]];
    }
}

TRIAL(table_that_is_being_written) {
    uint8_t own[128];
    for (int i = 0; i < 128; i++) own[i] = (uint8_t)(2 * i);
    look_up_pairs(n % 128, own, (uint8_t *)out, (uint8_t *)out);
    look_up_pairs(n % 128, own, (const uint8_t *)real, (uint8_t *)(out + 400));
    return 0;
}

TRIAL(one_of_two_rows) {
    foreach (i, 1, n) {
        const int *row = in[i] < 50 ? in : in + 400;
        out[i] = row[i] - in[real[i] > 0 ? i - 1 : i + 1] + in[i + (in[i] & 1 ? n : 7)];
    }
    return 0;
}

TRIAL(short_comparisons) {
    const char *text = (const char *)in;
    int matches = 0;
    foreach (i, 0, n) {
        if (!memcmp(text + i, "\0\0\0", 3)) matches++;
        out[i] = (memcmp(text + i, text + i + 8, 2) != 0) + 2 * (memcmp(text + i, text + 4, 5) < 0);
    }
    return matches;
}

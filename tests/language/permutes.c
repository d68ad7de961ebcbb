/* Accesses that become permutes, for each size of element: each ISA has its own ways with them. */
// RUN: %same_as_plain -O2
#include "trial.h"

#define EACH_SIZE(X) X(uint8_t) X(int16_t) X(float) X(int64_t)

/* The body follows. `to` is the output as that type, and `from` holds the input. */
#define TYPED_TRIAL(name, T)                                                                       \
    static void name##_loop_##T(int n, const int *in, const T *from, T *to);                       \
    TRIAL(name##_##T) {                                                                            \
        static T from[ROOM], to[ROOM];                                                             \
        for (int i = 0; i < ROOM; i++) from[i] = (T)(in[i] * 2 + i % 2), to[i] = (T)(i % 7);       \
        name##_loop_##T(n, in, from, to);                                                          \
        for (int i = 0; i < ROOM; i++) out[i] = (int)to[i];                                        \
        return 0;                                                                                  \
    }                                                                                              \
    static void name##_loop_##T(int n, const int *in, const T *from, T *to)

/* The share that is kept goes from none to all. */
#define COMPACTION(T)                                                                              \
    TYPED_TRIAL(compaction, T) {                                                                   \
        int kept = 0;                                                                              \
        for (int limit = 0; limit <= 100; limit += 20)                                             \
            foreach (i, 0, n)                                                                      \
                if (in[i] < limit) to[kept++] = from[i];                                           \
    }
EACH_SIZE(COMPACTION)

#define STRIDES(T)                                                                                 \
    TYPED_TRIAL(one_of_two, T) {                                                                   \
        foreach (i, 0, n) to[2 * i + 1] = from[3 * i];                                             \
    }                                                                                              \
    TYPED_TRIAL(two_of_three, T) {                                                                 \
        foreach (i, 0, n)                                                                          \
            if (in[i] < 70) {                                                                      \
                T a = from[4 * i + 1], b = from[4 * i + 3];                                        \
                to[3 * i] = a, to[3 * i + 2] = b;                                                  \
            }                                                                                      \
    }                                                                                              \
    TYPED_TRIAL(three_of_seven, T) {                                                               \
        foreach (i, 0, n) {                                                                        \
            T a = from[5 * i], b = from[5 * i + 3];                                                \
            to[7 * i + 5] = a, to[7 * i + 1] = b, to[7 * i + 2] = 9;                               \
        }                                                                                          \
    }
EACH_SIZE(STRIDES)

#define WHOLE_STRUCTS(T)                                                                           \
    TYPED_TRIAL(four_of_four, T) {                                                                 \
        foreach (i, 0, n) {                                                                        \
            T a = from[4 * i], b = from[4 * i + 1], c = from[4 * i + 2], d = from[4 * i + 3];      \
            to[4 * i] = d, to[4 * i + 1] = a + 1, to[4 * i + 2] = b + c, to[4 * i + 3] = c;        \
        }                                                                                          \
    }                                                                                              \
    TYPED_TRIAL(eight_of_eight, T) {                                                               \
        foreach (i, 0, n) {                                                                        \
            T a = from[8 * i], b = from[8 * i + 2], c = from[8 * i + 5], d = from[8 * i + 7];      \
            T *p = &to[8 * i];                                                                     \
            p[0] = d, p[1] = a, p[2] = 1, p[3] = c, p[4] = b, p[5] = a + b, p[6] = 2,              \
            p[7] = c + d;                                                                          \
        }                                                                                          \
    }
EACH_SIZE(WHOLE_STRUCTS)

/* Lanes that are off have indices outside the array, and the others collide. */
#define SCATTER(T)                                                                                 \
    TYPED_TRIAL(scatter, T) {                                                                      \
        foreach (i, 0, n) {                                                                        \
            int place = in[i] < 60 ? in[i] / 3 : INT_MIN + i;                                      \
            if (place >= 0) to[place] = from[i];                                                   \
        }                                                                                          \
    }                                                                                              \
    TYPED_TRIAL(gather, T) {                                                                       \
        foreach (i, 0, n) {                                                                        \
            int place = in[i] < 60 ? in[i] * 7 : INT_MIN + i;                                      \
            if (place >= 0) to[i] = from[place] + from[place + 1];                                 \
        }                                                                                          \
    }
EACH_SIZE(SCATTER)

/* The indices of a gang go from all the same, through just within one register, to far apart. */
TRIAL(windows) {
    for (int step = -9; step <= 9; step++) {
        foreach (i, 0, n) {
            int place = ROOM / 2 + (int)((float)i * (float)step * 0.14f);
            if (in[i] < 90) out[i] = out[i] / 2 + in[place] - (int)real[place + 1];
        }
    }
    return 0;
}

#define TIMES_4(F, i) F(i), F(i + 1), F(i + 2), F(i + 3)
#define TIMES_8(F, i) TIMES_4(F, i), TIMES_4(F, i + 4)
#define TIMES_16(F, i) TIMES_8(F, i), TIMES_8(F, i + 8)
#define TIMES_32(F, i) TIMES_16(F, i), TIMES_16(F, i + 16)
#define TIMES_64(F, i) TIMES_32(F, i), TIMES_32(F, i + 32)
#define TIMES_128(F, i) TIMES_64(F, i), TIMES_64(F, i + 64)
#define TIMES_256(F, i) TIMES_128(F, i), TIMES_128(F, i + 128)
#define BYTE(i) ((i) * 167 + 13) % 256
#define SIGNED_BYTE(i) BYTE(i) - 128
#define WORD(i) BYTE(i) * 101 - 9000

/* A table that fills its registers, and one with an entry more. */
#define TABLES(T, ENTRY, size)                                                                     \
    TRIAL(table_##T##_##ENTRY##_##size) {                                                          \
        static const T full[] = {TIMES_##size(ENTRY, 0)}, over[] = {TIMES_##size(ENTRY, 3), 77};   \
        foreach (i, 0, n) out[i] = (int)full[(in[i] / 90 + i) % size];                             \
        foreach (i, 0, n) {                                                                        \
            int place = size - (in[i] / 90 + i) % (size + 9);                                      \
            if (place >= 0) out[n + i] = (int)over[place];                                         \
        }                                                                                          \
        return 0;                                                                                  \
    }
TABLES(float, WORD, 8)
TABLES(int, WORD, 16)
TABLES(float, WORD, 32)
TABLES(int, WORD, 64)
TABLES(uint8_t, BYTE, 16)
TABLES(int8_t, SIGNED_BYTE, 64)
TABLES(int, BYTE, 128)
TABLES(uint8_t, BYTE, 256)
TABLES(int16_t, SIGNED_BYTE, 256)
TABLES(int16_t, WORD, 32)
TABLES(int64_t, SIGNED_BYTE, 32)
TABLES(double, WORD, 8)

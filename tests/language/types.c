/* Types and operations that have no plain vector form. */
// RUN: %same_as_plain -O2 -ffp-contract=off -latomic
#include "trial.h"

#include <assert.h>
#include <complex.h>
#include <stdarg.h>
#include <stdatomic.h>

typedef float four_floats __attribute__((vector_size(16)));

struct __attribute__((packed)) unaligned {
    char tag;
    int value;
    short rest;
};

struct node {
    int key;
    struct node *next;
};

static _Thread_local int own_counter;

static int sum_of(int count, ...) {
    va_list values;
    va_start(values, count);
    int sum = 0;
    while (count--) sum += (int)va_arg(values, double);
    va_end(values);
    return sum;
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int length_of(const struct node *list) {
    return list ? list->key + length_of(list->next) : 0;
}

TRIAL(wide_integers) {
    foreach (i, 0, n) {
        __int128 x = in[i] - 50;
        for (int k = 0; k < in[i] % 5; k++) x = x * 1000003 + k;
        unsigned __int128 table[3] = {1, x, x << 40};
        out[i] =
            (int)(table[i % 3] >> in[i]) + (in[i] ? (int)(x / in[i] % 1000) : 0) + ((double)x > 0);
    }
    return 0;
}

TRIAL(long_doubles) {
    long double kept[ROOM];
    foreach (i, 0, n) {
        long double x = real[i], powers[3] = {1, x, x * x};
        while (x < in[i] / 10) x += 1.25L;
        kept[i] = x > 3 ? x / 3 : powers[in[i] % 3];
    }
    foreach (i, 0, n) out[i] = (int)(kept[n - 1 - i] * 300);
    return 0;
}

TRIAL(halves) {
    _Float16 kept[ROOM], top = 0;
    foreach (i, 0, n) {
        _Float16 x = (_Float16)real[i];
        if (in[i] % 2) x = x + (_Float16)in[i];
        kept[i] = x;
        if (x > top) top = x;
    }
    foreach (i, 0, n) out[i] = (int)(4 * (float)kept[in[i] % n]);
    return top;
}

TRIAL(complex_numbers) {
    double complex sum = 0;
    foreach (i, 0, n) {
        float complex z = real[i] + in[i] % 4 * I, c = z;
        for (int k = 0; k < 2 && crealf(z) < 4; k++) z = z * conjf(c) + 1;
        out[i] = (int)(64 * cimagf(z)) + (z == c);
        sum += c;
    }
    return creal(sum) + 3 * cimag(sum);
}

TRIAL(gnu_vectors) {
    foreach (i, 0, n) {
        four_floats v = {real[i], 1, 2, (float)in[i]};
        if (in[i] % 3) v = v * v + 1;
        v[in[i] % 4] = 7;
        out[i] = (int)(16 * (v[0] + v[i % 4]));
    }
    return 0;
}

TRIAL(packed_and_punned) {
    struct unaligned *records = (struct unaligned *)(out + 1000);
    foreach (i, 0, n) {
        if (in[i] % 3) records[i] = (struct unaligned){1, in[i] * 70000, -2};
        uint32_t word;
        memcpy(&word, (const char *)in + i, sizeof word);
        unsigned char bytes[9] = {0};
        memcpy(bytes + in[i] % 5, &word, in[i] % 4 + 1);
        memmove(bytes + 1, bytes, in[i] % 8);
        out[i] = records[i].value + bytes[i % 9] + (memcmp(bytes, &word, 2) == 0);
    }
    return 0;
}

TRIAL(volatile_memory) {
    volatile int ticks = 0, *port = out;
    foreach (i, 0, n) {
        volatile float own = real[i];
        if (in[i] % 2) port[i] = port[i] + (int)own;
        ticks++;
    }
    return ticks;
}

TRIAL(atomic_types) {
    _Atomic int count = 0, bits = 0, bins[4] = {0};
    _Atomic float total = 0;
    atomic_long highest = 0;
    atomic_flag is_taken = ATOMIC_FLAG_INIT;
    foreach (i, 0, n) {
        out[i] = count++;
        bits ^= in[i];
        total += real[i];
        atomic_fetch_add_explicit(&bins[in[i] % 4], i, memory_order_relaxed);
        long seen = atomic_load(&highest);
        while (seen < in[i] && !atomic_compare_exchange_weak(&highest, &seen, in[i])) {
        }
        if (in[i] > 50 && !atomic_flag_test_and_set(&is_taken)) out[1000] = i;
        atomic_thread_fence(memory_order_seq_cst);
    }
    return count + bits + total + bins[2] + highest;
}

TRIAL(statics) {
    static int visits;
    foreach (i, 0, n) {
        static const char *const names[] = {"none", "one", "several", "many"};
        static int last;
        own_counter += in[i];
        visits++;
        last = in[i];
        out[i] = (int)strlen(names[last % 4]) + names[i % 4][1] + "0123456789"[in[i] % 10];
    }
    return visits + own_counter;
}

static int checked(int x) {
    if (x < 0) abort();
    if (x > 99) exit(1);
    return x;
}

TRIAL(assertions_in_and_after_a_loop) {
    __varying int seen = 0;
    int sum = 0;
    foreach (i, 0, n) {
        assert(in[i] >= 0);
        sum += in[i];
        assert(in[i] < 100);
        seen++;
    }
    for (int i = ls_lane(); i < n; i += ls_gang_size()) out[0] += checked(in[i]);
    assert(seen >= 0);
    return sum + ls_reduce_add(seen);
}

TRIAL(calls_that_take_addresses) {
    foreach (i, 0, n) {
        int values[5], exponent, *heap = malloc(sizeof *heap);
        assert(heap);
        for (int k = 0; k < 5; k++) values[k] = in[i + k];
        qsort(values, in[i] % 6, sizeof *values, by_value);
        *heap = (int)(64 * frexpf(real[i], &exponent));
        div_t parts = div(in[i], 7);
        out[i] =
            values[1] + *heap + exponent + parts.quot * parts.rem + sum_of(2, real[i], 2.0 * i);
        free(heap);
    }
    return 0;
}

TRIAL(lists_of_locals) {
    foreach (i, 0, n) {
        struct node nodes[4], *head = NULL, **link = &head;
        for (int k = 0; k < 4; k++) {
            if (in[i + k] % 3 == 0) continue;
            nodes[k] = (struct node){in[i + k], NULL};
            *link = &nodes[k];
            link = &nodes[k].next;
        }
        out[i] = length_of(head) + (head ? (int)(head - nodes) : -1);
    }
    return 0;
}

TRIAL(arrays_of_run_time_size) {
    foreach (i, 0, n) {
        int total = 0;
        for (int rows = 1; rows < in[i] % 5; rows++) {
            int columns = i % 3 + 1, grid[rows][columns];
            for (int k = 0; k < rows * columns; k++) grid[k / columns][k % columns] = k * in[i];
            if (grid[rows - 1][0] > 300) break;
            total += grid[in[i] % rows][columns - 1] + (int)sizeof grid;
        }
        char *bytes = __builtin_alloca(in[i] + 1);
        memset(bytes, 3, in[i] + 1);
        out[i] = total + bytes[in[i]];
    }
    return 0;
}

TRIAL(large_private_array) {
    foreach (i, 0, n) {
        int sieve[100000];
        for (int k = 0; k < 100000; k += 1000) sieve[k] = k ^ in[i];
        out[i] = sieve[in[i] * 1000];
    }
    return 0;
}

TRIAL(index_types) {
    foreach (i, (signed char)-3, (signed char)(n % 100)) out[i + 3] += (int)sizeof i;
    foreach (i, UINT_MAX - n, UINT_MAX) out[1000 + (UINT_MAX - i)] = (int)(i >> 3);
    foreach (i, LLONG_MIN, LLONG_MIN + n) out[2000 + (i - LLONG_MIN)] = (int)(i % 7);
    foreach (i, n, 3) out[3000 + i] = -1;
    return 0;
}

// RUN: %compile -O0 %isa=sse2 %s -o %t && %t
// RUN: %compile -O2 %isa=%best_isa -D_FORTIFY_SOURCE=2 %s -o %t && %t
#include "agree.h"
#include <alloca.h>
#include <wchar.h>

struct fields {
    int small : 3;
    unsigned middle : 9;
    _Bool flag : 1;
    char plain;
    long long wide : 40;
    unsigned long long rest : 24;
};

struct __attribute__((packed)) tight {
    char tag;
    unsigned low : 5;
    long long straddling : 61;
    int unaligned;
};

static uint64_t test_bit_fields(int i) {
    struct fields all[2] = {{-1, 300, 1, 'a', -5, 7}, {.plain = 'b'}}, *f = &all[i & 1];
    struct tight t = {1, 2, 3, 4};
    f->small += i;
    f->middle = f->middle * 3 + i;
    f->flag ^= i & 2;
    f->wide = (long long)noise(i);
    f->rest--;
    t.straddling = (long long)noise(i);
    t.unaligned += t.low++ + i;
    uint64_t sum = mix(mix(f->small, f->middle), mix(f->flag + f->plain, f->wide + f->rest));
    return mix(mix(sum, f->small == 1 && f->middle == 1),
               t.straddling + t.tag + t.low + t.unaligned);
}

static uint64_t test_unions(int i) {
    union {
        float real;
        uint32_t whole;
        uint8_t bytes[7];
        struct {
            unsigned fraction : 23, exponent : 8, sign : 1;
        };
    } u = {.bytes = {0}};
    u.real = i * 1.5f;
    u.sign = i & 1;
    u.bytes[i % 7] ^= 1;
    return mix(u.whole, u.exponent + u.bytes[5]);
}

struct point {
    float x, y;
    short tags[3];
};

static struct point moved(struct point p, struct point by) {
    p.x += by.x;
    p.tags[1] = by.tags[2]++;
    return p;
}

static uint64_t test_copies(int i) {
    struct point a = {i, 2, {3, 4, 5}}, b = {0}, many[3];
    struct {
    } nothing, also_nothing = {};
    nothing = also_nothing;
    for (int k = 0; k < 3; k++) many[k] = moved(a, (struct point){k, .tags[2] = i + k});
    many[i % 3] = i & 4 ? b : moved(many[0], many[1]);
    a = moved(many[2], a);
    return mix(bits(a.x + many[1].x), a.tags[1] + many[0].tags[1] + sizeof nothing);
}

static uint64_t test_strings(int i) {
    char padded[12] = "a\"b\\\n\xff", exact[3] = "xyz", copy[16];
    memset(copy, i, sizeof copy);
    memcpy(copy + i % 4, padded, i % 12);
    memmove(copy + 1, copy, i % 9);
    return mix(mix(copy[i % 16], exact[i % 3]),
               mix(L"wide \u20ac"[i % 7], strlen(__func__ + i % 5)));
}

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }

static const struct node {
    const char *name;
    const struct node *next;
    int (*apply)(int);
    signed depth : 5;
    double weights[2];
    const int *literal;
} ring[3] = {{"one", &ring[1], twice, -3, {0.5}, (const int[]){7, 8}},
             [2] = {&"three"[2], ring, twice, 4, {[0 ... 1] = 9}, &(const int){6}},
             [1] = {"two", ring + 2, negated, 15, {1, 2}, (const int[]){5}}};
static const struct {
    int count;
    short items[];
} flexible = {3, {10, 20, 30}};
static const long zeros[5];
static _Thread_local int per_thread = 11;
static int mutable_table[4] = {5, 6, 7, 8};
extern int missing __attribute__((weak));

static uint64_t test_globals(int i) {
    static volatile int seen = 3;
    const int local_table[6] = {9, 8, 7, 6, 5, 4};
    const struct node *n = ring[i % 3].next;
    uint64_t sum = mix(n->name[1] + n->apply(i), n->depth + bits(n->weights[i & 1]) + *n->literal);
    sum = mix(sum, flexible.items[i % flexible.count] + zeros[i % 5] + local_table[i % 6]);
    return mix(sum,
               per_thread + mutable_table[i & 3] + seen + (&missing == 0) + (n->apply == twice));
}

static int trace(int n, int m, int grid[n][m]) {
    int sum = 0;
    for (int k = 0; k < n && k < m; k++) sum += grid[k][k];
    return sum + (int)(&grid[n - 1] - grid);
}

static uint64_t test_variable_sizes(int i) {
    uint64_t sum = 0;
    int *scratch = alloca((i % 4 + 1) * sizeof *scratch);
    scratch[i % 4] = i;
    for (int n = 1; n < 4; n++) {
        int m = i % 5 + 1, grid[n][m];
        for (int k = 0; k < n * m; k++) grid[k / m][k % m] = k + i;
        if (i % 7 == n) continue;
        sum = mix(sum, trace(n, m, grid) + sizeof grid);
    }
    return sum + scratch[i % 4];
}

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));

static ints doubled(ints v) { return v + v; }

static uint64_t test_vectors(int i) {
    ints a = {i, 2, -i, 4}, b = doubled(a) << 1, order = {3, 0, 1, 2};
    floats f = __builtin_convertvector(a, floats) * 0.5f;
    a[i & 3] = 9;
    b = (b > a & ~b) + (-a >> order) + (f < 3.0f) + (ints)f / 3;
    b += __builtin_shufflevector(a, b, 0, 5, 2, 7);
    return mix(mix(b[0], b[1]), mix(b[2], b[3] + b[i & 3]));
}

static void count_exit(int **counter) { ++**counter; }

static uint64_t test_cleanups(int i) {
    int exits = 0;
    for (int k = 0; k < 9; k++) {
        __attribute__((cleanup(count_exit))) int *counter = &exits;
        if (k == i % 4) continue;
        if (k == i % 11) break;
        exits += 10;
    }
    return exits;
}

#define TESTS(X)                                                                                   \
    X(bit_fields) X(unions) X(copies) X(strings) X(globals) X(variable_sizes) X(vectors) X(cleanups)
RUN_TESTS(TESTS)

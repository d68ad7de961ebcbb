/* Functions with every kind of signature, for tests/tools/bind.test. */
#include "shapes.h"

#include <complex.h>
#include <lockstep.h>
#include <stdint.h>

#define CHANNELS 3

enum mode { MODE_ADD, MODE_SCALE = 5, MODE_NONE = -1 };
typedef enum __attribute__((packed)) { SMALL, LARGE } size_class;
typedef float triple[CHANNELS];

typedef struct {
    int count;
    const float *values;
    struct node *first;
    size_class size;
    union {
        int whole;
        float real;
    };
} series;

struct node {
    struct node *next;
    double weight[2];
    series owner;
};

struct flags {
    char letter;
    unsigned level : 3;
    int offset : 7;
    long long far : 60;
    short after;
};

#pragma pack(push, 2)
struct tight {
    char tag;
    double value;
    _Bool last;
};
#pragma pack(pop)

struct spaced {
    char tag;
    _Alignas(16) float value;
};

union either {
    int whole;
    float real;
};

struct handle;

__spmd void combine(int n, enum mode mode, float a, const float *restrict in, float *out) {
    foreach (i, 0, n) out[i] = mode == MODE_ADD ? in[i] + a : in[i] * a;
}

/* It needs no annotation. */
int64_t sum(size_t n, const uint8_t bytes[]) {
    int64_t total = 0;
    foreach (i, 0, n) total += bytes[i];
    return total;
}

__spmd_gang(4) point centre(int n, const point *points, point shift) {
    float x = 0, y = 0;
    foreach (i, 0, n) x += points[i].x, y += points[i].y;
    return (point){x / n + shift.x, y / n + shift.y};
}

__spmd void brighten(int n, triple *pixels, const float gain[CHANNELS]) {
    foreach (i, 0, n)
        for (int c = 0; c < CHANNELS; c++) pixels[i][c] *= gain[c];
}

__spmd double trace(int n, const double matrix[n][n]) {
    double total = 0;
    foreach (i, 0, n) total += matrix[i][i];
    return total;
}

__spmd float total_of(const series *of) {
    float total = of->real + of->size + (of->first ? of->first->weight[1] : 0);
    foreach (i, 0, of->count) total += of->values[i];
    return total;
}

__spmd void odd_layouts(struct flags *flags, int n, struct tight *tight, struct spaced *spaced) {
    flags->offset -= flags->level + flags->after;
    flags->far *= 2;
    spaced->value += 1;
    foreach (i, 0, n) tight[i].value += tight[i].tag + tight[i].last;
}

__spmd void map(int n, int *values, int (*change)(int), int *class) {
    foreach (i, 0, n) values[i] = change(values[i]);
    *class = n;
}

__spmd void conjugate(int n, float complex *values) {
    foreach (i, 0, n) values[i] = conjf(values[i]);
}

__spmd struct handle *len(const char *text, struct handle *handle) {
    return (struct handle *)((uintptr_t)handle + text[1]);
}

__spmd float by_union(union either value) { return value.real; }
__spmd int by_wide(__int128 *wide) { return (int)*wide; }
__spmd static int unseen(void) { return 1; }
__kernel void fill(int *out) { out[ls_global_id(0)] = unseen(); }
int ordinary(void) { return 2; }

/* Runs one kernel: saves or checks its output, then prints the least nanoseconds a call took. */
#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { EXIT_WRONG = 3, MAX_BUFFERS = 32, LINE = 64, PAGE = 4096, GUARD = 512, POISON = 0xA5 };
static const double SAMPLE_NS = 1e5, BUDGET_NS = 1.5e7;
static const size_t type_size[] = {
    [BENCH_U8] = 1, [BENCH_I32] = 4, [BENCH_F32] = 4, [BENCH_F64] = 8};

static struct buffer {
    unsigned char *data;
    size_t bytes;
    bool is_output;
    enum bench_type type;
    struct bench_tolerance tolerance;
} buffers[MAX_BUFFERS];
static int buffer_count;

#define FAIL(status, ...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(status))

void *bench_alloc(size_t bytes) {
    /* Each buffer starts at its own offset in a page, so that streams do not share cache sets. */
    size_t offset = GUARD + buffer_count * 5 * LINE, total = offset + bytes + GUARD;
    void *block;
    if (buffer_count == MAX_BUFFERS || posix_memalign(&block, PAGE, total))
        FAIL(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
    memset(block, POISON, total);
    buffers[buffer_count] =
        (struct buffer){.data = (unsigned char *)block + offset, .bytes = bytes};
    return buffers[buffer_count++].data;
}

void *bench_output(enum bench_type type, size_t count, struct bench_tolerance tolerance) {
    void *data = bench_alloc(count * type_size[type]);
    buffers[buffer_count - 1] =
        (struct buffer){data, count * type_size[type], true, type, tolerance};
    return data;
}

uint32_t bench_random(void) {
    static uint64_t state = 2027;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

float bench_uniform(float lo, float hi) {
    return lo + (hi - lo) * (bench_random() >> 8) * 0x1p-24f;
}

float *bench_floats(size_t count, float lo, float hi) {
    float *data = bench_alloc(count * sizeof *data);
    for (size_t i = 0; i < count; i++) data[i] = bench_uniform(lo, hi);
    return data;
}

uint8_t *bench_bytes(size_t count) {
    uint8_t *data = bench_alloc(count);
    for (size_t i = 0; i < count; i++) data[i] = bench_random() >> 24;
    return data;
}

static bool untouched(const unsigned char *p, size_t bytes) {
    return p[0] == POISON && memcmp(p, p + 1, bytes - 1) == 0;
}

static double value_at(enum bench_type type, const void *p) {
    switch (type) {
    case BENCH_U8: return *(const uint8_t *)p;
    case BENCH_I32: return *(const int32_t *)p;
    case BENCH_F32: return *(const float *)p;
    default: return *(const double *)p;
    }
}

static void check_output(const struct buffer *b, const unsigned char *reference) {
    if (memcmp(b->data, reference, b->bytes) == 0) return;
    size_t size = type_size[b->type], count = b->bytes / size, misses = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned char *p = b->data + i * size, *q = reference + i * size;
        double got = value_at(b->type, p), want = value_at(b->type, q);
        if (size > 1 && untouched(p, size) != untouched(q, size))
            FAIL(EXIT_WRONG, "element %zu of %zu is %s", i, count,
                 untouched(p, size) ? "not written" : "written, but plain C leaves it alone");
        if (fabs(got - want) <= b->tolerance.abs + b->tolerance.rel * fabs(want)) continue;
        if (isnan(got) || ++misses > b->tolerance.outliers * count)
            FAIL(EXIT_WRONG, "element %zu of %zu is %.9g, not %.9g (%zu off so far)", i, count, got,
                 want, misses);
    }
}

static void save_or_check(bool save, const char *path) {
    FILE *file = fopen(path, save ? "wb" : "rb");
    if (!file) FAIL(EXIT_FAILURE, "cannot open %s", path);
    for (const struct buffer *b = buffers; b < buffers + buffer_count; b++) {
        if (!untouched(b->data - GUARD, GUARD) || !untouched(b->data + b->bytes, GUARD))
            FAIL(EXIT_WRONG, "wrote outside buffer %td", b - buffers);
        if (!b->is_output) continue;
        if (save) {
            if (fwrite(b->data, b->bytes, 1, file) != 1)
                FAIL(EXIT_FAILURE, "cannot write %s", path);
            continue;
        }
        unsigned char *reference = malloc(b->bytes);
        if (!reference || fread(reference, b->bytes, 1, file) != 1)
            FAIL(EXIT_FAILURE, "cannot read %s", path);
        check_output(b, reference);
        free(reference);
    }
    if (fclose(file)) FAIL(EXIT_FAILURE, "cannot close %s", path);
}

static double time_calls(long calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (long i = 0; i < calls; i++) bench_run();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

int main(int argc, char **argv) {
    if (argc != 4) FAIL(EXIT_FAILURE, "usage: %s small|large save|check FILE", argv[0]);
    bench_setup(strcmp(argv[1], "large") == 0);
    bench_run();
    save_or_check(strcmp(argv[2], "save") == 0, argv[3]);

    /* Short calls are timed in batches, so that reading the clock costs next to nothing. */
    double best = INFINITY, spent = 0;
    for (long calls = 1; spent < BUDGET_NS || isinf(best);) {
        double ns = time_calls(calls);
        spent += ns;
        if (ns < SAMPLE_NS)
            calls *= 2;
        else
            best = fmin(best, ns / calls);
    }
    printf("%.1f\n", best);
    return 0;
}

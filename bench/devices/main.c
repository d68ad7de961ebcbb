/* Usage: PROGRAM FOLDER SIDE [KERNEL]. Prints each kernel's name, its microseconds for one launch
 * on SIDE * SIDE elements, a checksum of its output, and its microseconds at the device's limits.
 * SIDE is a multiple of 64. */
#include "bench.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum shape { FEW_GROUPS, LINE, SHORT_LINE, SIXTEENTHS, SQUARE, SMALL_SQUARE };
enum { TRIALS = 9 };
static const double SECONDS_PER_TRIAL = 0.02;

#define ROW(name, type, shape, ...) {#name, (type)0.5 != 0, shape},
static const struct {
    const char *name;
    int is_floating;
    enum shape shape;
} kernels[] = {KERNELS(ROW)};

void fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

static struct job plan(enum kernel kernel, int side) {
    struct job job = {
        kernel, kernels[kernel].name, side * side, {side * side, 1}, {256, 1}, NULL, NULL, NULL};
    switch (kernels[kernel].shape) {
    case FEW_GROUPS: job.items[0] = 64 * 256; break;
    case LINE: break;
    case SHORT_LINE: job.n = job.items[0] = 4 * side; break;
    case SIXTEENTHS: job.items[0] /= 16; break;
    case SMALL_SQUARE: side /= 4; /* fall through */
    case SQUARE:
        job.n = job.items[0] = job.items[1] = side, job.group[0] = job.group[1] = 16;
        break;
    }
    return job;
}

union word {
    uint32_t bits;
    float real;
};

static void *random_buffer(union word *words, size_t count, int is_floating, uint32_t seed) {
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        words[i].bits = seed ^ seed >> 15;
        if (is_floating) words[i].real = (float)(seed >> 8) / (1 << 24);
    }
    return new_buffer(words, count * sizeof *words);
}

static double seconds_for(const struct job *job, int launches) {
    start_timing();
    for (int i = 0; i < launches; i++) {
        launch(job);
        /* The empty kernel measures the way there and back. */
        if (job->kernel == KERNEL_empty) wait_for_device();
    }
    return seconds_until_done();
}

static double seconds_at_limit(const struct job *job) {
    double n = job->n, items = (double)job->items[0] * job->items[1];
#define WORK(name, type, shape, bytes, operations) {bytes, operations},
    const double work[][2] = {KERNELS(WORK)};
    return least_seconds(items * work[job->kernel][0], items * work[job->kernel][1]);
}

static double best_seconds(const struct job *job) {
    int launches = 1;
    while (seconds_for(job, launches) < SECONDS_PER_TRIAL) launches *= 2;
    double best = 1e9;
    for (int trial = 0; trial < TRIALS; trial++) {
        double seconds = seconds_for(job, launches) / launches;
        best = seconds < best ? seconds : best;
    }
    return best;
}

static void measure(enum kernel kernel, int side) {
    size_t count = (size_t)side * side, bytes = count * sizeof(union word);
    int is_floating = kernels[kernel].is_floating;
    union word *words = malloc(bytes);
    if (!words) fail("out of memory");
    struct job job = plan(kernel, side);
    job.a = random_buffer(words, count, is_floating, 1);
    job.b = random_buffer(words, count, is_floating, 2);

    job.out = new_buffer(memset(words, 0, bytes), bytes);
    seconds_for(&job, 1);
    read_and_free(words, job.out, bytes);
    double checksum = 0;
    for (size_t i = 0; i < count; i++)
        checksum += (double)(i % 61 + 1) * (is_floating ? (double)words[i].real : words[i].bits);

    job.out = new_buffer(words, bytes);
    printf("%s %.4f %.17g %.4f\n", job.name, 1e6 * best_seconds(&job), checksum,
           1e6 * seconds_at_limit(&job));
    read_and_free(words, job.a, bytes);
    read_and_free(words, job.b, bytes);
    read_and_free(words, job.out, bytes);
    free(words);
}

int main(int count, char **arguments) {
    int side = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0;
    if (side <= 0 || side % 64 || side > 16384)
        fail("usage: PROGRAM FOLDER SIDE [KERNEL], with SIDE a multiple of 64");
    open_device(arguments[1]);
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (count < 4 || strcmp(arguments[3], kernels[kernel].name) == 0) measure(kernel, side);
    return 0;
}

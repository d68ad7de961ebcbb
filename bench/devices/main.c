/* Usage: PROGRAM FOLDER SIDE [KERNEL...]. Prints each kernel's name, its microseconds for one
 * launch on SIDE * SIDE elements, a checksum of its output, and its microseconds at the device's
 * limits. SIDE is a multiple of 64. */
#include "bench.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum shape {
    FEW_GROUPS,
    LINE,
    HALF_LINE,
    SHORT_LINE,
    SIXTEENTHS,
    SQUARE,
    SMALL_SQUARE,
    ROWS,
    COLUMN
};
enum contents { BITS, FLOATS, DOUBLES, CONTENT_KINDS };
enum { TRIALS = 9, WEIGHTS = 61 };
#ifdef ON_GPU
static const double SECONDS_PER_TRIAL = 0.004;
#else
static const double SECONDS_PER_TRIAL = 0.02;
#endif

#define ROW(name, type, shape, ...)                                                                \
    {#name, _Generic((type)0, float: FLOATS, double: DOUBLES, default: BITS), shape},
static const struct {
    const char *name;
    enum contents contents;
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
    case HALF_LINE: job.n = job.items[0] /= 2; break;
    case ROWS: job.n = side, job.items[0] = side * job.group[0]; break;
    case COLUMN: job.n = job.items[0] = side, job.group[0] = 64; break;
    case SHORT_LINE: job.n = job.items[0] = 4 * side; break;
    case SIXTEENTHS: job.items[0] /= 16; break;
    case SMALL_SQUARE: side /= 4; /* fall through */
    case SQUARE:
        job.n = job.items[0] = job.items[1] = side, job.group[0] = job.group[1] = 16;
        break;
    }
    return job;
}

static size_t count_in(size_t bytes, enum contents contents) {
    return bytes / (contents == DOUBLES ? sizeof(double) : sizeof(float));
}

static void *random_buffer(void *host, size_t bytes, enum contents contents, uint32_t seed) {
    for (size_t i = 0; i < count_in(bytes, contents); i++) {
        seed = seed * 1664525 + 1013904223;
        float fraction = (float)(seed >> 8) / (1 << 24);
        if (contents == BITS) ((uint32_t *)host)[i] = seed ^ seed >> 15;
        if (contents == FLOATS) ((float *)host)[i] = fraction;
        if (contents == DOUBLES) ((double *)host)[i] = fraction;
    }
    return new_buffer(host, bytes);
}

/* The weights show an element that is in the wrong place. */
static double checksum_of(const void *host, size_t bytes, enum contents contents) {
    double sums[WEIGHTS] = {0}, checksum = 0;
    for (size_t i = 0, phase = 0; i < count_in(bytes, contents); i++) {
        sums[phase] += contents == BITS     ? ((const uint32_t *)host)[i]
                       : contents == FLOATS ? (double)((const float *)host)[i]
                                            : ((const double *)host)[i];
        if (++phase == WEIGHTS) phase = 0;
    }
    for (int phase = 0; phase < WEIGHTS; phase++) checksum += (phase + 1) * sums[phase];
    return checksum;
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

static void measure(enum kernel kernel, int side, void *host, size_t bytes) {
    static void *inputs[CONTENT_KINDS][2];
    enum contents contents = kernels[kernel].contents;
    for (int i = 0; i < 2; i++)
        if (!inputs[contents][i]) inputs[contents][i] = random_buffer(host, bytes, contents, i + 1);
    struct job job = plan(kernel, side);
    job.a = inputs[contents][0];
    job.b = inputs[contents][1];
    job.out = new_buffer(memset(host, 0, bytes), bytes);
    seconds_for(&job, 1);
    read_buffer(host, job.out, bytes);
    double checksum = checksum_of(host, bytes, contents);
    printf("%s %.4f %.17g %.4f\n", job.name, 1e6 * best_seconds(&job), checksum,
           1e6 * seconds_at_limit(&job));
    free_buffer(job.out);
}

int main(int count, char **arguments) {
    int side = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0;
    if (side <= 0 || side % 64 || side > 16384)
        fail("usage: PROGRAM FOLDER SIDE [KERNEL...], with SIDE a multiple of 64");
    open_device(arguments[1]);
    size_t bytes = sizeof(float) * side * side;
    void *host = malloc(bytes);
    if (!host) fail("out of memory");
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        int is_wanted = count == 3;
        for (int i = 3; i < count; i++)
            is_wanted |= strcmp(arguments[i], kernels[kernel].name) == 0;
        if (is_wanted) measure(kernel, side, host, bytes);
    }
    free(host);
    return 0;
}

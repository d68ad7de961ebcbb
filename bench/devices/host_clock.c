/* Timing for a CPU, whose limits are not known. */
#include "bench.h"

#include <time.h>

static struct timespec start;

void start_timing(void) { clock_gettime(CLOCK_MONOTONIC, &start); }

double seconds_until_done(void) {
    wait_for_device();
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

double least_seconds(double bytes, double operations) { return 0; }

/* Timing by events on the default stream, which Lockstep shares. */
#include "bench.h"

static cudaEvent_t start, end;

static void check(cudaError_t result) {
    if (result != cudaSuccess) fail(cudaGetErrorString(result));
}

void start_timing(void) {
    if (!start) check(cudaEventCreate(&start)), check(cudaEventCreate(&end));
    check(cudaEventRecord(start));
}

double seconds_until_done(void) {
    float milliseconds;
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    return milliseconds / 1e3;
}

static double ask(cudaDeviceAttr attribute) {
    int value;
    check(cudaDeviceGetAttribute(&value, attribute, 0));
    return value;
}

double least_seconds(double bytes, double operations) {
    /* Clocks are in kHz. Memory moves data twice a cycle, and a multiprocessor since sm_86 does 128
     * multiply-adds. */
    double bandwidth = 2e3 * ask(cudaDevAttrMemoryClockRate) * ask(cudaDevAttrGlobalMemoryBusWidth) / 8;
    double peak = 256e3 * ask(cudaDevAttrClockRate) * ask(cudaDevAttrMultiProcessorCount);
    return fmax(bytes / bandwidth, operations / peak);
}

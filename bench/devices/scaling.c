/* Prints the best time of a compute-bound parallel_foreach whose iterations are uneven. */
#include <lockstep.h>
#include <stdio.h>
#include <time.h>

enum { N = 1 << 18 };

__spmd static void iterate(float *out) {
    parallel_foreach (i, 0, N) {
        float x = (float)i / N;
        for (int left = i / 256; left; left--) x = 3.7f * x * (1 - x);
        out[i] = x;
    }
}

int main(void) {
    static float out[N];
    double best = 1e9;
    for (int trial = 0; trial < 20; trial++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        iterate(out);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double ms = 1e3 * (double)(end.tv_sec - start.tv_sec) +
                    1e-6 * (double)(end.tv_nsec - start.tv_nsec);
        best = ms < best ? ms : best;
    }
    printf("parallel_foreach on %d threads: %.2f ms (last value %g)\n", ls_thread_count(), best,
           out[N - 1]);
    return 0;
}

/* Each TRIAL runs on several sizes, and prints its result with a hash of what it wrote. A test
 * compares that with what its plain C build prints. */
#include <limits.h>
#include <lockstep.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 4096 };

/* `in` is from 0 to 99, and `real` holds quarters from -12.5 up, so that their sums are exact. */
typedef double trial(int n, const int *in, const float *real, int *out);

static void run_trial(const char *name, trial *run) {
    static const int sizes[] = {0, 1, 7, 64, 133, 301};
    static int in[ROOM], out[ROOM];
    static float real[ROOM];
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        uint32_t random = (uint32_t)k, hash = 0;
        for (int i = 0; i < ROOM; i++) {
            random = random * 1664525 + 1013904223;
            in[i] = (int)(random >> 8) % 100;
            real[i] = (float)((int)(random >> 16) % 100 - 50) / 4;
            out[i] = i % 5;
        }
        double result = run(sizes[k], in, real, out);
        for (int i = 0; i < ROOM; i++) hash = hash * 31 + (uint32_t)out[i];
        printf("%s(%d): %.17g %08x\n", name, sizes[k], result, hash);
    }
}

#define TRIAL(name)                                                                                \
    static trial name;                                                                             \
    __attribute__((constructor)) static void run_##name(void) { run_trial(#name, name); }          \
    static __spmd double name(int n, const int *in, const float *real, int *out)

int main(void) { return 0; }

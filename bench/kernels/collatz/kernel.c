/* Steps of the Collatz map: a divergent loop whose neighbours' trip counts are unrelated. */
#include <lockstep.h>
#include <stdint.h>

__spmd void collatz(int n, const uint32_t *start, int *steps) {
    foreach (i, 0, n) {
        int count = 0;
        for (uint32_t x = start[i]; x != 1; count++) x = x & 1 ? 3 * x + 1 : x >> 1;
        steps[i] = count;
    }
}

/* Runs each function of the list TESTS, a `uint64_t test_NAME(int)`, in a foreach and as ordinary
 * code. The exit status says whether all results agree. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { INPUTS = 77 };

static inline uint64_t mix(uint64_t a, uint64_t b) {
    return (a ^ a >> 29) * 0x9e3779b97f4a7c15 + b;
}
static inline uint64_t noise(int i) { return mix(mix(mix(1, i), 2), 3); }

/* All NaNs count as one, since their signs are not specified. */
static inline uint64_t bits(double x) {
    uint64_t result;
    memcpy(&result, &x, sizeof result);
    return x == x ? result : 1;
}

static int disagrees(const char *name, const uint64_t *results, uint64_t (*plain)(int)) {
    for (int i = 0; i < INPUTS; i++)
        if (results[i] != plain(i)) return printf("%s(%d) differs\n", name, i), 1;
    return 0;
}

#define IN_LANES(name)                                                                             \
    static __spmd void lanes_##name(uint64_t *results) {                                           \
        foreach (i, 0, INPUTS) results[i] = test_##name(i);                                        \
    }
#define COMPARE(name)                                                                              \
    lanes_##name(results);                                                                         \
    failed |= disagrees(#name, results, test_##name);
#define RUN_TESTS(TESTS)                                                                           \
    TESTS(IN_LANES)                                                                                \
    int main(void) {                                                                               \
        uint64_t results[INPUTS];                                                                  \
        int failed = 0;                                                                            \
        TESTS(COMPARE)                                                                             \
        return failed;                                                                             \
    }

/* Bounds at the ends of their types, reversed, and evaluated once; the index has the type of
   lo + hi; a foreach reached inside another is a plain loop of each lane. */
#include <limits.h>
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

static int counted(int *calls, int value) {
    *calls += 1;
    return value;
}

static int triangle(int from, int to) {
    int sum = 0;
    foreach (j, from, to) sum += j;
    return sum;
}

__spmd void bounds(int n, int *out) {
    uint64_t top = 0, bottom = 0, high = 0, wide = 0;
    int backwards = 0, calls = 0, width = 0;
    foreach (i, INT_MAX - n, INT_MAX) top += i;
    foreach (i, INT_MIN, INT_MIN + n) bottom += i;
    foreach (i, UINT_MAX - n, UINT_MAX) high += i;
    foreach (i, INT64_MAX - n, INT64_MAX) wide += i;
    foreach (i, n, -n) backwards++;
    foreach (i, 0, (int64_t)n) width = sizeof i;
    foreach (i, counted(&calls, 0), counted(&calls, n)) out[i] = triangle(i % 4, i % 23);
    printf("%d: %llx %llx %llx %llx %d %d %d", n, (unsigned long long)top,
           (unsigned long long)bottom, (unsigned long long)high, (unsigned long long)wide,
           backwards, width, calls);
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

static unsigned hash(const void *p, size_t bytes) {
    uint32_t h = 2166136261u;
    for (size_t i = 0; i < bytes; i++) h = (h ^ ((const unsigned char *)p)[i]) * 16777619u;
    return h;
}

int main(void) {
    static int out[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        bounds(n, out);
        printf(" %08x\n", hash(out, sizeof out));
    }
    return 0;
}

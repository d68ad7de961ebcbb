#include "bench.h"

void checksums(int n, const int *start, const uint8_t *text, uint32_t *hash);

static int n, *start;
static uint8_t *text;
static uint32_t *hash;

void bench_setup(bool large) {
    n = large ? 10007 : 200;
    start = bench_alloc(sizeof *start * (n + 1));
    start[0] = 0;
    for (int i = 0; i < n; i++) start[i + 1] = start[i] + 20 + (int)(bench_random() % 100);
    text = bench_bytes(start[n]);
    hash = bench_output(BENCH_I32, n, BENCH_EXACT);
}

void bench_run(void) { checksums(n, start, text, hash); }

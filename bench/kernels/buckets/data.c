#include "bench.h"

void buckets(uint32_t n, const uint32_t *keys, uint32_t size, uint32_t *bucket);

static uint32_t n, *keys, *bucket;

void bench_setup(bool large) {
    n = large ? 200003 : 2000;
    keys = (uint32_t *)bench_bytes(sizeof *keys * n);
    bucket = bench_output(BENCH_I32, n, BENCH_EXACT);
}

void bench_run(void) { buckets(n, keys, 100003, bucket); }

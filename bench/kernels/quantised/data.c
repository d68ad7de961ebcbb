#include "bench.h"

void quantised(int rows, int columns, const int8_t *weights, const int8_t *in, int32_t *out);

static int rows, columns;
static int8_t *weights, *in;
static int32_t *out;

void bench_setup(bool large) {
    rows = large ? 501 : 50;
    columns = large ? 2003 : 200;
    weights = (int8_t *)bench_bytes((size_t)rows * columns);
    in = (int8_t *)bench_bytes(columns);
    out = bench_output(BENCH_I32, rows, BENCH_EXACT);
}

void bench_run(void) { quantised(rows, columns, weights, in, out); }

#include "bench.h"

void sparse(int rows, const int *start, const int *column, const double *value, const double *x,
            double *y);

enum { LONGEST_ROW = 12 };
static int rows, *start, *column;
static double *value, *x, *y;

void bench_setup(bool large) {
    rows = large ? 30011 : 400;
    start = bench_alloc(sizeof *start * (rows + 1));
    column = bench_alloc(sizeof *column * rows * LONGEST_ROW);
    value = bench_alloc(sizeof *value * rows * LONGEST_ROW);
    x = bench_alloc(sizeof *x * rows);
    start[0] = 0;
    for (int row = 0; row < rows; row++) {
        x[row] = bench_uniform(-1, 1);
        start[row + 1] = start[row] + LONGEST_ROW - (int)(bench_random() % 8);
        for (int k = start[row]; k < start[row + 1]; k++) {
            column[k] = (row + (int)(bench_random() % 200)) % rows;
            value[k] = bench_uniform(-1, 1);
        }
    }
    y = bench_output(BENCH_F64, rows, BENCH_WITHIN(.abs = 1e-13));
}

void bench_run(void) { sparse(rows, start, column, value, x, y); }

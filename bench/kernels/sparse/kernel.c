/* A sparse matrix in compressed rows times a vector, in double precision: a row for each lane. */
#include <lockstep.h>

__spmd void sparse(int rows, const int *start, const int *column, const double *value,
                   const double *x, double *y) {
    foreach (row, 0, rows) {
        double sum = 0;
        for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[column[k]];
        y[row] = sum;
    }
}

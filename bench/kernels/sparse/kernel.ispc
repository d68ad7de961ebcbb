export void sparse(uniform int rows, uniform const int start[], uniform const int column[],
                   uniform const double value[], uniform const double x[], uniform double y[]) {
    foreach (row = 0 ... rows) {
        double sum = 0;
        int end = start[row + 1];
        for (int k = start[row]; k < end; k++) sum += value[k] * x[column[k]];
        y[row] = sum;
    }
}

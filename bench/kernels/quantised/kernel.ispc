export void quantised(uniform int rows, uniform int columns, uniform const int8 weights[],
                      uniform const int8 input[], uniform int out[]) {
    for (uniform int row = 0; row < rows; row++) {
        int sum = 0;
        foreach (i = 0 ... columns) sum += (int16)weights[row * columns + i] * (int16)input[i];
        out[row] = max((uniform int)reduce_add(sum), 0);
    }
}

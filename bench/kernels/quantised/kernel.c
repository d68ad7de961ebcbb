/* A layer of a quantised network: dot products of signed bytes, summed in 32 bits. */
#include <lockstep.h>
#include <stdint.h>

__spmd void quantised(int rows, int columns, const int8_t *weights, const int8_t *in,
                      int32_t *out) {
    for (int row = 0; row < rows; row++) {
        int sum = 0;
        foreach (i, 0, columns) sum += weights[row * columns + i] * in[i];
        out[row] = sum > 0 ? sum : 0;
    }
}

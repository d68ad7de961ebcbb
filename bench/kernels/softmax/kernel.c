/* Softmax of each row: three short loops, two of them reductions. */
#include <float.h>
#include <lockstep.h>
#include <math.h>

__spmd void softmax(int rows, int columns, const float *in, float *out) {
    for (int row = 0; row < rows; row++) {
        const float *x = in + row * columns;
        float *y = out + row * columns;
        float top = -FLT_MAX, sum = 0;
        foreach (i, 0, columns) top = fmaxf(top, x[i]);
        foreach (i, 0, columns) {
            float e = expf(x[i] - top);
            y[i] = e;
            sum += e;
        }
        float scale = 1 / sum;
        foreach (i, 0, columns) y[i] *= scale;
    }
}

/* The textbook product of row-major matrices: c (m by n) = a (m by depth) times b (depth by n). */
#include <lockstep.h>

__spmd void sgemm(int m, int n, int depth, const float *a, const float *b, float *c) {
    foreach_2d (i, 0, m, j, 0, n) {
        float sum = 0;
        for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * n + j];
        c[i * n + j] = sum;
    }
}

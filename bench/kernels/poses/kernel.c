/* Products of 4 by 4 matrices, as in posing a skeleton: large records, all of which is used. */
#include <lockstep.h>

struct matrix {
    float m[4][4];
};

__spmd void poses(int n, const struct matrix *a, const struct matrix *b, struct matrix *out) {
    foreach (i, 0, n) {
        struct matrix product;
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++) {
                float sum = 0;
                for (int k = 0; k < 4; k++) sum += a[i].m[row][k] * b[i].m[k][column];
                product.m[row][column] = sum;
            }
        out[i] = product;
    }
}

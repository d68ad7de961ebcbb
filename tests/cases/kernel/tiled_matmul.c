/* A matrix product through two shared tiles, with sizes that are not multiples of the tile.
   The entries are small integers, so every sum is exact. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 972
#include "../data.h"
#include "../device.h"

enum { TILE = 16, M = 37, K = 65, N = 50 };
struct matrix {
    float *at;
    int rows, cols;
};

static float element(struct matrix m, int row, int col) {
    return row < m.rows && col < m.cols ? m.at[row * m.cols + col] : 0;
}

__kernel void multiply(struct matrix a, struct matrix b, struct matrix c) {
    __groupshared float left[TILE][TILE];
    __groupshared float right[TILE][TILE + 1];
    int tx = ls_local_id(0), ty = ls_local_id(1);
    int col = ls_global_id(0), row = ls_global_id(1);
    float sum = 0;
    for (int base = 0; base < a.cols; base += TILE) {
        left[ty][tx] = element(a, row, base + tx);
        right[ty][tx] = element(b, base + ty, col);
        ls_barrier();
        for (int j = 0; j < TILE; j++) sum += left[ty][j] * right[j][tx];
        ls_barrier();
    }
    if (row < c.rows && col < c.cols) c.at[row * c.cols + col] = sum;
}

int main(void) {
    static float a[M * K], b[K * N], c[M * N + 1];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    for (int i = 0; i < M * K; i++) a[i] = (int)(rnd() % 17) - 8;
    for (int i = 0; i < K * N; i++) b[i] = (int)(rnd() % 17) - 8;
    c[M * N] = 12345;
    struct matrix da = {upload(a, sizeof a), M, K}, db = {upload(b, sizeof b), K, N},
                  dc = {upload(c, sizeof c), M, N};
    must(ls_launch(dev, ls_grid2(N, M, TILE, TILE), multiply(da, db, dc)) == LS_OK);
    must(ls_copy(dev, c, dc.at, sizeof c) == LS_OK);
    for (int row = 0; row < M; row++)
        for (int col = 0; col < N; col++) {
            float want = 0;
            for (int j = 0; j < K; j++) want += a[row * K + j] * b[j * N + col];
            expect("c", row * N + col, (long long)c[row * N + col], (long long)want);
        }
    expect("c", M * N, (long long)c[M * N], 12345);
    ls_free(dev, da.at);
    ls_free(dev, db.at);
    ls_free(dev, dc.at);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

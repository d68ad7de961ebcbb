/* foreach_2d visits each cell of a rectangle once and no cell around it, for thin, empty
   and odd shapes with negative origins. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

enum { SIDE = 80, ORIGIN = 5 };

__spmd int paint(int y0, int y1, int x0, int x1, int (*cell)[SIDE]) {
    int visited = 0;
    foreach_2d (y, y0, y1, x, x0, x1) {
        visited++;
        if ((x + y) % 7 == 3) continue;
        cell[y + ORIGIN][x + ORIGIN] += 1000 * y + x + 1;
    }
    return visited;
}

static unsigned hash(const void *p, size_t bytes) {
    uint32_t h = 2166136261u;
    for (size_t i = 0; i < bytes; i++) h = (h ^ ((const unsigned char *)p)[i]) * 16777619u;
    return h;
}

int main(void) {
    static const volatile int shape[][4] = {{0, 3, 0, 4},    {-5, 60, 7, 8}, {2, 3, -3, 62},
                                            {4, 4, 0, 9},    {0, 9, 6, 2},   {9, 2, 9, 2},
                                            {-2, 15, -4, 59}};
    static int cell[SIDE][SIDE];
    for (int k = 0; k < 7; k++) {
        int visited = paint(shape[k][0], shape[k][1], shape[k][2], shape[k][3], cell);
        printf("%d cells: %08x\n", visited, hash(cell, sizeof cell));
    }
    return 0;
}

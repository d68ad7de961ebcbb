/* GCC's instrumentation changes no result, and the adapter causes no warning.
 * REQUIRES: gcc
 * DEFINE: %{build} = %compile -Wall -Wextra -Werror -fchecking=2 %isa=sse2 %s -o %t
 * RUN: %{build} -O1 -fsanitize=address,undefined && %t
 * RUN: %{build} -O0 -fsanitize=undefined -fno-sanitize-recover --coverage && %t
 * RUN: %{build} -O2 -fexceptions -fnon-call-exceptions -ftrivial-auto-var-init=zero && %t
 * RUN: %{build} -O2 -finstrument-functions -fstack-protector-all -fstack-clash-protection && %t
 * RUN: %{build} -O2 -g3 -fopenmp && %t
 */
#include <lockstep.h>

enum { ROWS = 5, COLUMNS = 19 };

struct span {
    int low, high;
};

__attribute__((weak)) struct span widened(struct span s) {
    return (struct span){s.low - 1, s.high + 1};
}

static void fill(int grid[ROWS][COLUMNS]) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int y = 0; y < ROWS; y++) {
        int total = 0;
        foreach (x, 1, COLUMNS) {
            int parts[3] = {x, y, 1 << y};
            switch (x % 3) {
                struct span s;
            case 0: continue;
            case 1: s = widened((struct span){x, y}); parts[0] = s.low + s.high; /* fall through */
            default: grid[y][x] = parts[x % 3 - 1] + parts[2];
            }
            total += x;
        }
        grid[y][0] = total;
    }
}

int main(void) {
    static int grid[ROWS][COLUMNS];
    fill(grid);
    for (int y = 0; y < ROWS; y++) {
        if (grid[y][0] != 108) return 1;
        for (int x = 1; x < COLUMNS; x++)
            if (grid[y][x] != (x % 3 ? y + (1 << y) + (x % 3 == 1 ? x : 0) : 0)) return 1;
    }
    return 0;
}

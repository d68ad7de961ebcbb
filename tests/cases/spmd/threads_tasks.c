/* Tasks call __spmd functions and spawn and sync tasks of their own; each index runs once,
   and a spawn of no tasks runs nothing. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 878
#include "../data.h"

enum { ROWS = 7, PARTS = 5, WIDTH = 1001 };
struct row {
    const int *in;
    int sum[PARTS], runs[PARTS], total;
};

__spmd int sum_of_odd(const int *in, int lo, int hi) {
    int sum = 0;
    foreach (i, lo, hi)
        if (in[i] & 1) sum += in[i];
    return sum;
}

static void do_part(void *context, int index, int count) {
    struct row *row = context;
    row->sum[index] = sum_of_odd(row->in, WIDTH * index / count, WIDTH * (index + 1) / count);
    row->runs[index]++;
}

static void do_row(void *context, int index, int count) {
    struct row *row = (struct row *)context + index;
    ls_tasks parts = LS_TASKS_INIT;
    ls_spawn(&parts, PARTS, do_part, row);
    ls_sync(&parts);
    for (int p = 0; p < PARTS; p++) row->total += row->sum[p] * row->runs[p] + count;
}

int main(void) {
    static int in[ROWS][WIDTH];
    static struct row rows[ROWS];
    for (int r = 0; r < ROWS; r++) {
        rows[r].in = in[r];
        for (int i = 0; i < WIDTH; i++) in[r][i] = rnd() % 1000;
    }
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(&group, 0, do_row, rows);
    ls_spawn(&group, 3, do_row, rows);
    ls_spawn(&group, ROWS - 3, do_row, rows + 3);
    ls_sync(&group);
    for (int r = 0; r < ROWS; r++) printf("%d%c", rows[r].total, r + 1 < ROWS ? ' ' : '\n');
    return 0;
}

/* Each lane sorts its own list, of its own length, in a private array: once by carrying a value
   along with swaps (a masked load, then a masked store to the same place), once by shifting in a
   VLA. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 27
#include "../data.h"

enum { MOST = 12 };
struct entry {
    float key;
    int tag;
};

static void insert(struct entry *sorted, int count, struct entry carried) {
    for (int j = 0; j < count; j++) {
        if (carried.key < sorted[j].key) {
            struct entry displaced = sorted[j];
            sorted[j] = carried;
            carried = displaced;
        }
    }
    sorted[count] = carried;
}

static float median(const float *keys, int count) {
    float v[count];
    for (int j = 0; j < count; j++) {
        int at = j;
        for (; at > 0 && v[at - 1] > keys[j]; at--) v[at] = v[at - 1];
        v[at] = keys[j];
    }
    return v[count / 2];
}

__spmd void sort_rows(int n, const int *length, const float *keys, int *order, float *middle) {
    foreach (i, 0, n) {
        struct entry sorted[MOST];
        int count = length[i];
        for (int j = 0; j < count; j++) insert(sorted, j, (struct entry){keys[i * MOST + j], j});
        for (int j = 0; j < count; j++) order[i * MOST + j] = sorted[j].tag;
        if (count > 0) middle[i] = median(keys + i * MOST, count);
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int length[N], order[N * MOST];
    static float keys[N * MOST], middle[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) length[i] = rnd() % (MOST + 1);
        for (int i = 0; i < N * MOST; i++) keys[i] = rnd() % 40 * 0.5f;
        sort_rows(n, length, keys, order, middle);
        printf("%d: %08x %08x\n", n, hash(order, sizeof order), hash(middle, sizeof middle));
    }
    return 0;
}

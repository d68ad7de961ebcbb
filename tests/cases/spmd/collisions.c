/* Lanes that update one location lose no update and act in order; of plain stores to one
   location, the latest iteration's stays. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 573
#include "../data.h"

__spmd void tally(int n, const int *key, int *hist, unsigned *chain, int *latest, int *total,
                  int *last_big) {
    foreach (i, 0, n) {
        hist[key[i]]++;
        unsigned *link = &chain[key[i] % 3];
        *link = *link * 31u + i;
        if (i % 5) latest[key[i]] = i;
        *total += key[i];
        if (key[i] > 7) *last_big = i;
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static int key[N], hist[11], latest[11];
    static unsigned chain[3];
    int total = 9, last_big = -1;
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) key[i] = i / 100 == 3 ? 4 : rnd() % 11;
        tally(n, key, hist, chain, latest, &total, &last_big);
        printf("%d: %08x %08x %08x %d %d\n", n, hash(hist, sizeof hist), hash(chain, sizeof chain),
               hash(latest, sizeof latest), total, last_big);
    }
    return 0;
}

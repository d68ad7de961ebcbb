/* Structs are passed, returned, selected and assigned under a mask; lanes that are off keep
   their old copy, and a callee's changes to its parameter stay in the callee. */
#include <lockstep.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define SEED 116
#include "../data.h"

struct hit {
    double distance;
    int id;
    short normal[2];
};

static struct hit nearer(struct hit best, double distance, int id) {
    if (distance >= best.distance) return best;
    best.distance = distance;
    best.id = id;
    best.normal[id & 1] += (short)id;
    return best;
}

__spmd void trace(int n, const double *pos, struct hit miss, struct hit *out) {
    foreach (i, 0, n) {
        struct hit best = miss, second = miss;
        for (int id = 0; id < 9; id++) {
            if ((i + id) % 4 == 0) continue;
            struct hit h = nearer(best, fabs(pos[i] - 11 * id), id);
            if (h.id != best.id) second = best;
            best = h;
        }
        if (best.id >= 0) out[i] = i % 3 ? best : second;
    }
}

enum { N = 1001 };
static const volatile int sizes[] = {0, 1, 63, 65, N};

int main(void) {
    static double pos[N];
    static struct hit out[N];
    for (int k = 0; k < 5; k++) {
        int n = sizes[k];
        for (int i = 0; i < N; i++) pos[i] = rnd() % 600 / 4.0;
        trace(n, pos, (struct hit){20, -1, {3, -4}}, out);
        printf("%d: %08x\n", n, hash(out, sizeof out));
    }
    return 0;
}

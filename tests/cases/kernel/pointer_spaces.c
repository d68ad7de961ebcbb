/* One pointer is shared, global, private or constant depending on the data, goes through a struct
   and a function that is not inlined, and is stored through in a branch. */
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 197
#include "../data.h"
#include "../device.h"

enum { GROUP = 64, N = 3 * GROUP };
static const int primes[4] = {2, 3, 5, 7};
static const int squares[4] = {0, 1, 4, 9};
struct span {
    const int *at;
    int count;
};

__attribute__((noinline)) static int total(struct span s) {
    int sum = 0;
    for (int j = 0; j < s.count; j++) sum += s.at[j];
    return sum;
}

__kernel void choose(const int *in, int *spill, int *out) {
    __groupshared int first[GROUP];
    __groupshared int second[GROUP];
    int t = ls_local_id(0), i = ls_global_id(0), x = in[i];
    int own[4] = {x, 2 * x, 3 * x, 4 * x};
    first[t] = second[t] = 1;
    int *target = x % 4 == 0   ? &first[t]
                  : x % 4 == 1 ? &second[t]
                  : x % 4 == 2 ? &spill[i]
                               : &own[1];
    if (x % 7) *target = -x;
    ls_barrier();
    const int *sources[6] = {
        first + (t + 40) % 60, second + (t + 9) % 60, in + i / 2, own, primes, squares};
    out[i] = total((struct span){sources[x / 4 % 6], 1 + t % 4});
}

int main(void) {
    static int in[N], spill[N], out[N], first[N], second[N];
    dev = ls_device_open(NULL);
    must(dev != NULL);
    for (int i = 0; i < N; i++) in[i] = rnd() % 10000;
    int *d_in = upload(in, sizeof in), *d_spill = upload(spill, sizeof spill),
        *d_out = upload(out, sizeof out);
    must(ls_launch(dev, ls_grid1(N, GROUP), choose(d_in, d_spill, d_out)) == LS_OK);
    must(ls_copy(dev, spill, d_spill, sizeof spill) == LS_OK);
    must(ls_copy(dev, out, d_out, sizeof out) == LS_OK);
    for (int i = 0; i < N; i++) {
        first[i] = in[i] % 7 && in[i] % 4 == 0 ? -in[i] : 1;
        second[i] = in[i] % 7 && in[i] % 4 == 1 ? -in[i] : 1;
    }
    for (int i = 0; i < N; i++) {
        int x = in[i], t = i % GROUP, base = i - t, want = 0;
        int own[4] = {x, x % 7 && x % 4 == 3 ? -x : 2 * x, 3 * x, 4 * x};
        const int *sources[6] = {first + base + (t + 40) % 60,
                                 second + base + (t + 9) % 60,
                                 in + i / 2,
                                 own,
                                 (const int[]){2, 3, 5, 7},
                                 squares};
        for (int j = 0; j <= t % 4; j++) want += sources[x / 4 % 6][j];
        expect("out", i, out[i], want);
        expect("spill", i, spill[i], x % 7 && x % 4 == 2 ? -x : 0);
    }
    ls_free(dev, d_in);
    ls_free(dev, d_spill);
    ls_free(dev, d_out);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

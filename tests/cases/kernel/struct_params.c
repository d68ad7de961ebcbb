/* Structs with inner and tail padding pass by value between narrow scalars, and are captured
   at the launch: the host changes them straight afterwards. */
#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../device.h"

enum { N = 65, FIELDS = 6 };
struct view {
    int count;
    long long *at;
};
struct options {
    char tag;
    double scale;
    struct view out;
    short taps[3];
    unsigned char low, high, last;
};
struct triple {
    unsigned char r, g, b;
};

__kernel void spread(unsigned char before, struct options o, struct triple colour, short after,
                     double bias) {
    int i = ls_global_id(0);
    if (i >= o.out.count) return;
    long long *row = o.out.at + i * FIELDS;
    row[0] = before + 1000 * o.tag;
    row[1] = (long long)(o.scale * i + bias);
    row[2] = o.taps[i % 3];
    row[3] = o.low + 256 * o.high + 65536 * o.last;
    row[4] = colour.r + 256 * colour.g + 65536 * colour.b;
    row[5] = after;
}

int main(void) {
    static long long got[N * FIELDS];
    static const short taps[3] = {-300, 7, 32000};
    dev = ls_device_open(NULL);
    must(dev != NULL);
    long long *out = upload(got, sizeof got);
    struct options o = {'k', 2.5, {N, out}, {taps[0], taps[1], taps[2]}, 200, 201, 202};
    struct triple colour = {1, 130, 255};
    must(ls_launch(dev, ls_grid1(N, 32), spread(250, o, colour, -12345, 1e10)) == LS_OK);
    memset(&o, 0, sizeof o);
    memset(&colour, 0, sizeof colour);
    must(ls_copy(dev, got, out, sizeof got) == LS_OK);
    for (int i = 0; i < N; i++) {
        long long want[FIELDS] = {250 + 1000 * 'k',
                                  10000000000 + 5 * i / 2,
                                  taps[i % 3],
                                  200 + 256 * 201 + 65536 * 202,
                                  1 + 256 * 130 + 65536 * 255,
                                  -12345};
        for (int f = 0; f < FIELDS; f++)
            expect("out", i * FIELDS + f, got[i * FIELDS + f], want[f]);
    }
    ls_free(dev, out);
    ls_device_close(dev);
    puts("ok");
    return 0;
}

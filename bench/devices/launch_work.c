/* Launches an empty kernel, a small grid and a bundled one, for launch_work to count. */
#include <lockstep.h>
#include <stdio.h>
#include <stdlib.h>

__kernel void empty(int n, const float *a, const float *b, float *out) {}

__kernel void add(int n, const float *a, const float *b, float *out) {
    int i = ls_global_id(0);
    if (i < n) out[i] = a[i] + b[i];
}

/* The stand-in driver runs no kernel, so the pointers lead nowhere. */
__attribute__((noinline)) ls_status launch_once(ls_device *device, int n) {
    return n ? ls_launch(device, ls_grid1(n, 256), add(n, NULL, NULL, NULL))
             : ls_launch(device, ls_grid1(64 * 256, 256), empty(n, NULL, NULL, NULL));
}

int main(int count, char **words) {
    if (count != 3) return puts("usage: launch_work ITEMS LAUNCHES"), 2;
    ls_device *device = ls_device_open("cuda");
    for (long left = strtol(words[2], NULL, 10); left > 0; left--)
        if (launch_once(device, (int)strtol(words[1], NULL, 10))) return puts(ls_last_error()), 1;
    return ls_device_close(device);
}

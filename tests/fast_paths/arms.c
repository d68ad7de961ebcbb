/* Stores to one element in several arms of a branch, which become one store after it. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse2 -O2 -ffp-contract=off
#include "../language/trial.h"

TRIAL(every_arm_and_some_arms) {
    uint8_t *bytes = (uint8_t *)(out + 1000);
    foreach (i, 0, n) {
        if (in[i] < 20) {
            out[i] = 1, bytes[i] = 2;
            continue;
        }
        if (in[i] < 40)
            bytes[i] = 3;
        else if (in[i] < 80)
            out[i] = in[i + 1], bytes[i] = 4;
    }
    return 0;
}

TRIAL(first_a_default) {
    foreach (i, 0, n) {
        out[i] += in[i];
        if (out[i] > 70)
            out[i] = 140 - out[i];
        else if (out[i] < 10)
            out[400 + i] = out[i];
    }
    return 0;
}

static __spmd void store_twice(int n, const int *in, int *a, int *b) {
    foreach (i, 0, n) {
        a[i] = 1;
        b[i] = in[i];
        if (in[i] & 1) a[i] = 2;
        if (in[i] & 2)
            a[i] += 3, b[i] *= 5;
        else
            b[i] *= 7, a[i] += 11;
    }
}

TRIAL(pointers_that_may_be_equal) {
    store_twice(n, in, out, out);
    store_twice(n, in, out + 400, out + 800);
    return 0;
}

static __spmd void key_out(int n, const int *key, const uint8_t *from, uint8_t *to) {
    foreach (i, 0, n)
        if (key[i] < 50)
            to[3 * i] = from[3 * i + 1], to[3 * i + 1] = from[3 * i],
                   to[3 * i + 2] = from[3 * i + 2];
        else
            to[3 * i] = 0, to[3 * i + 1] = 255, to[3 * i + 2] = 0;
}

TRIAL(fields) {
    key_out(n, in, (const uint8_t *)real, (uint8_t *)out);
    key_out(n, in + 1, (uint8_t *)out, (uint8_t *)out);
    return 0;
}

TRIAL(totals_that_threads_share) {
    parallel_foreach (i, 0, 9 * n)
        if (real[i] > 0)
            out[400 + in[i]]++;
        else
            out[400 + in[i]]--;
    parallel_foreach_2d (y, 0, 9, x, 0, n)
        if (in[y * n + x] & 1)
            out[x] += 3;
        else
            out[x] += y;
    return 0;
}

TRIAL(struct_copied_or_set) {
    struct point {
        float x, y, z;
    } *to = malloc(sizeof *to * 400);
    const struct point *from = (const struct point *)real;
    foreach (i, 0, n)
        if (in[i] & 1)
            to[i] = from[i];
        else
            to[i].x = 1, to[i].y = from[i].z, to[i].z = -from[i].x;
    memcpy(out, to, sizeof *to * (size_t)n);
    free(to);
    return 0;
}

TRIAL(total_in_an_inner_loop) {
    foreach (i, 0, n) {
        out[i] = 5;
        for (int k = 0; k < n % 9; k++)
            if (in[i + k] > 40) out[i] += in[k] + (i + k) / 8 % 3;
    }
    return 0;
}

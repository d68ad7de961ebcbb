/* What iterations may share is no alarm under check=on, and the answers stay right. */
// RUN: %same_as_plain -O2 -ffp-contract=off %option-check=on
#include "../language/trial.h"

#include <stdlib.h>
#include <string.h>

static int add_digits(int *bins, int value) {
    bins[value % 10] += 2;
    return value >= 10 ? 1 + add_digits(bins, value / 10) : 0;
}

TRIAL(updates_that_commute) {
    foreach (i, 0, n) {
        out[in[i] % 10]++;
        out[i % 10] -= in[i];
        out[3] += 2;
        out[3] += i;
        add_digits(out, in[i] * 7);
        if (in[i] > out[20 + i % 3]) out[20 + i % 3] = in[i];
        if (i > out[20 + in[i] % 3]) out[20 + in[i] % 3] = i;
    }
    parallel_foreach (i, 0, n) {
        out[in[i] % 10]++;
        out[i % 10] += 3;
        ls_atomic_add(&out[30], in[i]);
    }
    return 0;
}

TRIAL(stores_and_ordered_updates) {
    int ends[2] = {1000, 2000};
    foreach (i, 0, n) {
        out[in[i] % 7] = i;
        out[10 + in[i] % 5] = 1;
        out[10 + i % 5] = 1;
        out[20 + in[i] % 3] = (out[20 + in[i] % 3] * 3 + i) % 1009;
        out[30 + (in[i] ? 99 / in[i] : 0)] = out[30 + (in[i] ? 99 / in[i] : 0)] * 3 % 101 + 1;
        out[ends[in[i] % 2]++] = i;
    }
    return ends[0];
}

TRIAL(linear_distances) {
    int *a = out + 100, k = n % 7 - 3, at = 0;
    foreach (i, 0, n) a[i] = (in[i] + a[i - k]) % 1000;
    foreach (i, 0, n) a[i] = (a[at += 2] + 1) % 1000;
    foreach_2d (y, 1, 9, x, 0, n % 9) a[y * 9 + x] += a[(y - k) * 9 + x];
    parallel_foreach (i, 0, n) a[i] ^= a[i + k];
    parallel_foreach (y, 1, 9)
        foreach (x, 0, n % 9) a[y * 9 + x] ^= a[(y + k) * 9 + x];
    return 0;
}

static void fill(int *scratch, int count, int seed) {
    if (count > 1) fill(scratch, count - 1, seed * 3 % 101);
    scratch[count - 1] = seed;
}

static int total(const int *values, int count) {
    return count ? values[count - 1] + 2 * total(values, count - 1) : 0;
}

static int with_own_frame(int seed, int depth) {
    int scratch[5];
    fill(scratch, 5, seed);
    return total(scratch, 5) + (depth ? with_own_frame(seed + 1, depth - 1) : 0);
}

TRIAL(scratch_memory) {
    int outer[6];
    char text[16];
    foreach (i, 0, n) {
        int own[6], count = 1 + in[i] % 6, sized[count], *heap = malloc(count * sizeof *heap);
        fill(outer, count, i), fill(own, count, i), fill(sized, count, i), fill(heap, count, i);
        out[i] = total(outer, count) + total(own, count) + total(sized, count) + total(heap, count);
        out[i] += with_own_frame(i, i % 2);
        free(heap);
    }
    foreach (i, 0, n) {
        snprintf(text, sizeof text, "%d", in[i]);
        out[1000 + i] = (unsigned char)text[i % 2];
        text[in[i] % 2] = 0;
        out[2000 + i] = (int)strlen(text);
    }
    parallel_foreach (y, 0, 7) {
        int row[20];
        foreach (x, 0, 20) row[x] = in[x + y];
        foreach (x, 0, 20) out[3000 + y * 20 + x] = row[19 - x] + with_own_frame(x, 1);
    }
    return 0;
}

TRIAL(lanes_that_share) {
    int buffer[LS_MAX_GANG];
    __varying int own[3] = {0};
    foreach (i, 0, n) {
        buffer[ls_lane()] = in[i];
        out[100 + i] = buffer[ls_lane() + 0 * in[i]] + with_own_frame(i, i % 2);
        out[in[i] % 4] += ls_shuffle(i, ls_lane());
        fill(own, 3, i);
        out[1000 + i] = total(own, 3);
        foreach_active (lane) {
            out[10 + in[i] % 3] += i;
            out[2000 + i] = out[10 + i % 3];
        }
    }
    return 0;
}

TRIAL(inner_loops_are_plain) {
    foreach (i, 0, n / 8)
        foreach (k, 1, 8) out[8 * i + k] = out[8 * i + in[k] % k] + in[i];
    return 0;
}

/* Tests of the index that whole steps do without: each must still hold at and across its edge. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse2 -O2 -ffp-contract=off
#include "../language/trial.h"

static int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

TRIAL(clamped_neighbours) {
    foreach (i, 0, n)
        out[i] = in[clamp(i - 1, n - 1)] - 2 * in[clamp(i + 1, n - 1)] + in[clamp(i + 70, n - 1)];
    return 0;
}

TRIAL(clamped_window) {
    int radius = in[0] % 5;
    foreach (i, 0, n) {
        float sum = 0;
        for (int k = -radius; k <= radius; k++) sum += real[clamp(i + k, n - 1)];
        out[i] = (int)(4 * sum);
    }
    return 0;
}

TRIAL(mirrored_and_wrapped) {
    foreach (i, 0, n) {
        int left = i - 2 < 0 ? 2 - i : i - 2;
        out[i] = in[left] + 100 * in[(i + 1) % n] + 10000 * in[(i + n - 1) % n];
    }
    return 0;
}

TRIAL(guarded_border) {
    int w = n / 3, inside = 0;
    foreach_2d (y, 0, 7, x, 0, w) {
        if (x == 0 || x == w - 1 || y == 0) {
            out[y * w + x] = -1;
            continue;
        }
        out[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1] - in[(y - 1) * w + x];
        inside++;
    }
    return inside;
}

TRIAL(edge_that_moves_with_the_row) {
    foreach_2d (y, 0, 9, x, 0, n)
        if (x >= y * y * 3 && x + y < n - 2) out[y * 400 + x] = in[x] * y + in[x + y];
    return 0;
}

TRIAL(unsigned_index_that_wraps) {
    unsigned length = (unsigned)n / 2;
    foreach (i, 0u, (unsigned)n)
        if (i - 40 < length) out[i] = in[i - 40] + in[i];
    foreach (i, UINT_MAX - (unsigned)n, UINT_MAX)
        if (i + 100 < 90 + length) out[1000 + i + 100] = in[i + 100] + 7;
    return 0;
}

TRIAL(unsigned_index_with_an_offset) {
    for (unsigned offset = 0; offset < 3; offset++) {
        unsigned far = 0u - 100 * offset;
        foreach (i, 100 * offset, 100 * offset + (unsigned)n) out[i + far] += in[i + offset];
    }
    return 0;
}

TRIAL(step_known_at_run_time) {
    for (int step = -2; step <= 3; step++) {
        if (!step) continue;
        foreach (i, 0, n) out[1000 + i * step] += in[2000 - i * step];
    }
    return 0;
}

TRIAL(wide_index) {
    size_t count = (size_t)n, limit = count - count / 4;
    foreach (i, (size_t)0, count)
        if (i + 1 < limit) out[i] = in[i + 1] - in[i];
    long long hits = 0;
    foreach (i, LLONG_MAX - n, LLONG_MAX)
        if (i > LLONG_MAX - (long long)limit) hits += 3 * (i & 7) + 1;
    return (double)hits;
}

TRIAL(limit_that_the_iteration_changes) {
    foreach (i, 0, n) {
        out[2000 + i] = i + in[i] - 50;
        if (i < out[2000 + i]) out[i] = in[i] + in[i + 1];
    }
    return 0;
}

TRIAL(limit_behind_a_guard) {
    const int *limit = n > 1000 ? &n : NULL;
    foreach (i, 0, n)
        if (i > 1000 && i < *limit) out[i] = in[i] + in[i + 1];
    return 0;
}

TRIAL(rows_of_a_flat_index) {
    static const int widths[] = {1, 7, 32, 33, 70, 150, -40, INT_MAX};
    for (size_t k = 0; k < sizeof widths / sizeof *widths; k++) {
        int w = widths[k], origin = 50 * (int)k - 120;
        foreach (i, 0, n) {
            int y = i / w, x = i % w;
            out[i] = out[i] * 3 % 1009 + in[x] + in[abs(y)] + (x > 0 && x < w - 1 ? in[i + 1] : y);
        }
        foreach (i, 0, n) out[400 + i] += (origin + i) / w + 5 * ((origin + i) % w);
        foreach (i, -n, n) out[1200 + i] += i / w - i % w + i / 130;
        foreach (i, INT_MAX - n, INT_MAX) out[1600 + (INT_MAX - i)] ^= i / w + i % w % 64;
        unsigned period = (unsigned)w;
        foreach (i, UINT_MAX / 2 - 100, UINT_MAX / 2 - 100 + n)
            out[2000 + (i - (UINT_MAX / 2 - 100))] ^= (int)(i / period % 999 + i % period % 777);
    }
    return 0;
}

TRIAL(windows_between_moving_bounds) {
    for (int r = -1; r < 4; r++) {
        foreach (i, 0, n)
            for (int k = i - r; k <= i + r; k++)
                if (k >= 0 && k < n) out[i] += in[k];
        foreach (i, 0, n) {
            int k = in[i] + 2 * r, sum = 0;
            for (; in[i] < k && sum < 120; k -= 2) sum += in[k];
            out[400 + i] += sum * 1000 + k;
        }
        foreach (i, INT_MAX - 9 - n, INT_MAX - 9)
            for (int k = i + 8; k >= i + r; k -= 3) out[800 + (INT_MAX - i)] += k % 77;
    }
    foreach_2d (y, 1, 5, x, 1, n) {
        int sum = 0;
        for (int j = y - 1; j <= y + 1; j++)
            for (int k = x - 1; k < x + y; k++) sum = sum * 3 % 1009 + in[j * n + k];
        out[1600 + y * n + x] = sum;
    }
    return 0;
}

TRIAL(wide_bounds_that_wrap) {
    for (size_t r = 0; r < 3; r++)
        foreach (i, (size_t)0, (size_t)n) {
            size_t k = i - r;
            for (; k <= i + 2; k++) out[i] += in[k];
            for (long j = (long)i - 3; j < (long)i + (long)r - 4; j++) out[i] += in[j + 3];
            for (size_t j = SIZE_MAX - 9 + i; SIZE_MAX - 5 + i > j; j++) out[i] += (int)(j % 7);
            out[400 + i] += (int)(k % 1000);
        }
    return 0;
}

/* Linear accesses of one array, at distances that are known only at run time. */
// RUN: %same_as_plain -O2 -ffp-contract=off
#include "trial.h"

TRIAL(run_time_distances) {
    for (int k = -20; k <= 20; k += 1 + (k > 3)) {
        int *a = out + 100;
        foreach (i, 0, n) a[i] = (in[i] + a[i - k]) % 1000;
        foreach (i, 0, n) a[2 * i + k] = (a[2 * i] + 1) % 1000;
        foreach (i, 0, n) a[i] ^= a[k + 20];
    }
    return 0;
}

TRIAL(reversal) {
    foreach (i, 0, n / 2) {
        int t = out[i] + i;
        out[i] = out[n - 1 - i];
        out[n - 1 - i] = t;
    }
    foreach (i, 0, n) out[1000 + i] = out[1000 + n - 1 - i] + i;
    return 0;
}

TRIAL(rows_from_rows) {
    int width = n % 23 + 1;
    for (int y = 1; y < 9; y++)
        foreach (x, 0, width) out[y * width + x] += out[(y - 1) * width + x] + in[x];
    foreach_2d (y, 1, 9, x, 0, width) out[1000 + y * width + x] += out[1000 + (y - 1) * width + x];
    return 0;
}

#define PLANE(k) out[(k) * width + i] += in[i] * (k);
#define FOUR_PLANES(k) PLANE(k + 3) PLANE(k) PLANE(k + 2) PLANE(k + 1)

TRIAL(many_planes) {
    for (int width = 0; width < 200; width += 1 + width)
        foreach (i, 0, n) {
            FOUR_PLANES(0) FOUR_PLANES(12) FOUR_PLANES(4) FOUR_PLANES(8) out[i] ^= 5;
        }
    return 0;
}

TRIAL(distance_first_computed_in_an_inner_loop) {
    int distance = n % 5;
    foreach (i, 0LL, n) {
        int fuel = 6, sum = 0;
        do sum += in[i + distance];
        while (n % 2 && fuel-- > 0);
        do out[i] = out[i + distance] + sum;
        while (fuel-- > 0);
    }
    return 0;
}

struct delay {
    int lag;
};
static struct delay global_delay;
static int halvings(int n) {
    int count = 0;
    while (n > 3) n /= 2, count++;
    return count;
}

TRIAL(distance_loaded_in_an_inner_loop) {
    foreach (i, 0, n) {
        int fuel = in[i] % 3, sum = 0;
        do sum += in[i + in[n] % 5];
        while (fuel-- > 0);
        out[i + in[n] % 5] = out[i] + sum;
    }
    return 0;
}

TRIAL(distance_loaded_under_a_condition) {
    const struct delay *delay = n ? (const struct delay *)(in + n) : NULL;
    foreach (i, 100, n + 101)
        if (n && in[i] > 9) out[i] += out[i - delay->lag % 7];
    return 0;
}

TRIAL(distance_in_a_global) {
    global_delay.lag = n % 5;
    foreach (i, 100, n + 100)
        if (in[i] > 9) out[i] += out[i - global_delay.lag];
    return 0;
}

TRIAL(distance_divided_under_a_condition) {
    foreach (i, 100, n + 101)
        if (n && in[i] > 9) out[i] += out[i - 400 / n % 9];
    return 0;
}

TRIAL(distance_chosen_by_a_branch) {
    foreach (i, 100, n + 100) out[i] += out[i - (n % 2 ? in[n] % 5 : 2)];
    return 0;
}

TRIAL(distance_counted_by_a_loop) {
    foreach (i, 100, n + 100) out[i] += out[i - halvings(n)];
    return 0;
}

TRIAL(stride_loaded_under_a_condition) {
    const struct delay *delay = n ? (const struct delay *)(in + n) : NULL;
    foreach (i, 100, n + 101)
        if (n && in[i] > 9) out[i * (delay->lag % 3)] += out[i * (delay->lag % 3) + 2];
    return 0;
}

TRIAL(base_loaded_under_a_condition) {
    struct {
        int *data;
    } whole = {out}, *volatile hidden = &whole, *image = hidden;
    foreach (i, 100, n + 100)
        if (in[i] > 9) image->data[i] += image->data[i - n % 5];
    return 0;
}

TRIAL(taps_at_loaded_distances) {
    foreach (i, 100, n + 100)
        for (int k = 0; k < 3; k++) out[i] += out[i - in[k] % 9] % 7;
    return 0;
}

TRIAL(taps_at_multiples) {
    int lag = n % 5;
    foreach (i, 100, n + 100)
        for (int k = 1; k < n % 4 + 2; k++) out[i] += out[i - k * lag] % 7;
    return 0;
}

TRIAL(taps_every_other) {
    foreach (i, 100, n + 100)
        for (int k = 1; k < n % 4 + 2; k++) out[i] += out[i - 2 * k] % 7;
    return 0;
}

TRIAL(fields_at_a_distance) {
    foreach (i, 10, n + 10)
        for (int k = 0; k < n % 3 + 2; k++) out[4 * i + k] += out[4 * i + k - n % 4];
    return 0;
}

TRIAL(rows_walked) {
    for (int width = 0; width < 200; width += 1 + width)
        foreach (i, 0, n)
            for (int k = 0, top = 0, bottom = 9 * width; k < 4;
                 k++, top += width, bottom -= width) {
                out[top + i] += out[bottom + i] + k;
                out[2000 + k * width + i] = i + k;
            }
    return 0;
}

TRIAL(some_iterations_but_not_every_other) {
    foreach (i, 1, n) {
        if (i % 3)
            out[i - 1] = out[i - 1] * 3 + 1;
        else
            out[1000 + i] += out[i];
    }
    foreach (i, 1, n)
        if (i % 3) out[2000 + i] += out[1999 + i];
    foreach (i, 1, n)
        if (i % 2 == n % 2) out[3000 + i] += out[2999 + i];
    return 0;
}

TRIAL(backwards) {
    int *end = out + 1000;
    foreach (i, 0, n) end[-i - 1] += end[-i - n % 3];
    return 0;
}

TRIAL(strides_known_at_run_time) {
    for (int across = 0; across < 40; across += 1 + across)
        for (int down = 0; down < 400; down += 1 + 3 * down)
            foreach (i, 0, n % 100)
                for (int k = 0; k < n % 3 + 2; k++)
                    out[i * across + k * down] = out[i * across + k * down + 1] % 1000 + in[i];
    return 0;
}

TRIAL(window_that_starts_at_the_index) {
    foreach (i, 3, n) {
        int sum = 0;
        for (int j = i - 3; j < i; j++) sum += out[j];
        out[i] = sum % 1000;
    }
    return 0;
}

TRIAL(lone_iteration_changes_its_distance) {
    int *volatile hidden[] = {out, out + 900, out + 900};
    int *from = hidden[0], *shift = hidden[1], *marks = hidden[2];
    *shift = 50;
    foreach (i, 0, n > 0) {
        marks[i] = 1;
        out[2 * i] = from[2 * i + *shift] + 1;
        out[2 * i + 1] = from[2 * i + *shift - 1] + 1;
    }
    return 0;
}

static struct view {
    int *data, lag;
    const struct view *next;
} *volatile hidden_view;

/* Its lag is 2, and it is its own next. */
static const struct view *view_of(int *data) {
    static struct view view;
    view = (struct view){data, 2, &view};
    return hidden_view = &view, hidden_view;
}

#define TEN(X, k) X(k##0) X(k##1) X(k##2) X(k##3) X(k##4) X(k##5) X(k##6) X(k##7) X(k##8) X(k##9)
#define FORTY(X, k) TEN(X, k##0) TEN(X, k##1) TEN(X, k##2) TEN(X, k##3)
#define MARK(k) marks[i] = (char)in[in[i + k] + k];
#define SKIP(k) sum += *walker++;

TRIAL(base_loaded_again) {
    const struct view *view = view_of(out + 100);
    int lag = n % 3;
    char *marks = (char *)(out + 2000);
    foreach (i, 0, n) {
        int earlier = view->data[i - lag];
        FORTY(MARK, 1) FORTY(MARK, 2) view->data[i] = earlier + in[i];
    }
    foreach (i, 0, n) {
        int earlier = view->next->next->next->next->data[i - lag];
        marks[i] = (char)earlier;
        view->next->next->next->next->data[i] = earlier + in[i];
    }
    return 0;
}

TRIAL(distance_first_loaded_under_another_condition) {
    const struct view *view = view_of(out);
    foreach (i, 2, n) {
        int extra = n > 1000 ? in[i + view->lag] : 0;
        out[i] = out[i - view->lag] + extra + in[i];
    }
    return 0;
}

TRIAL(stride_of_many_factors) {
    int a = n % 2 + 1, b = n < 1000, c = n > 0, lag = n % 3;
    foreach (i, 2, n) out[i * a * b * c] = out[(i - lag) * a * b * c] + in[i];
    foreach (i, 2, n)
        out[1000 + i * a * b * c * b * c * b] = out[1000 + (i - lag) * a * b * c * b * c * b] + i;
    return 0;
}

TRIAL(stride_loaded_by_some_iterations) {
    const struct view *view = view_of(out);
    foreach (i, 2, n)
        if (in[i] > 9) out[i * view->lag] += out[(i - n % 3) * view->lag] % 7;
    return 0;
}

TRIAL(pointers_derived_from_the_index) {
    int lag = n % 3;
    foreach (i, 2, n)
        for (int k = 0, *place = out + i; k < n % 5; k++, place += 400) *place = place[-lag] + 1;
    foreach (i, 2, n) *(n > 1000 ? out + i : out + 2000 + i) = out[2000 + i - lag] + 1;
    foreach (i, 0, n) {
        int *walker = out + 3000 + i, sum = 0;
        FORTY(SKIP, 1) FORTY(SKIP, 2) FORTY(SKIP, 3) out[3120 + i + lag] = *walker + sum % 7;
    }
    return 0;
}

TRIAL(neighbours_of_a_walking_index) {
    foreach (i, 1, n)
        for (int k = 0, at = i; k < n % 5; k++, at += 400)
            if (in[i] > 9) out[at] = out[at - 1] + 1;
    return 0;
}

TRIAL(strides_written_with_bits) {
    int shift = n % 2, lag = n % 3;
    foreach (i, 2, n) out[i << shift] = out[(i - lag) << shift] + 1;
    foreach (i, 2, n) out[1000 + (i * 2 | 1)] = out[1000 + ((i - lag) * 2 | 1)] + 1;
    return 0;
}

TRIAL(base_chosen_twice) {
    const struct view *view = view_of(out);
    foreach (i, 2, n)
        (n > 100 ? out + 1000 : view->data)[i] = (n > 100 ? out + 1000 : view->data)[i - n % 3] + 1;
    return 0;
}

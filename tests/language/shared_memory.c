/* Memory that iterations share. */
// RUN: %same_as_plain -O2 -ffp-contract=off
#include "trial.h"

struct bin {
    int count, sum, low;
    unsigned odd : 4, even : 4;
};

static int calls;
static __attribute__((noinline)) void count_in(int *table, int key) { table[key]++; }
static void count_digits(int *table, int value) {
    table[value % 10]++;
    if (value >= 10) count_digits(table, value / 10);
}
static int next_ticket(void) { return calls++; }

TRIAL(histograms) {
    int local[10] = {0};
    float weights[4] = {0};
    foreach (i, 0, n) {
        local[in[i] / 10]++;
        weights[in[i] % 4] += real[i];
        out[in[i]] += i;
        count_in(out + 100, in[i] % 3);
        count_digits(out + 200, in[i] * 7);
    }
    return local[3] + 100 * local[9] + weights[1];
}

TRIAL(neighbouring_bins) {
    foreach (i, 0, n) {
        out[in[i] % 8] += 3;
        out[in[i] % 8 + 1] += 1;
        for (int k = 0; k < in[i] % 4; k++) out[100 + in[i + k] % 5]--;
    }
    return 0;
}

static int digits_of(int x) {
    int count = 1;
    while (x /= 10) count++;
    return count;
}

TRIAL(bins_chosen_by_branches) {
    foreach (i, 0, n) {
        out[in[i] ? 100 / in[i] : 0]++;
        out[200 + digits_of(in[i] * i)] = out[200 + digits_of(in[i] * i)] + i;
    }
    parallel_foreach (i, 0, n) out[300 + (in[i] ? 100 / in[i] : 0)]++;
    parallel_foreach (i, 0, n)
        out[n % 7 ? 99 / (n % 7) : 0] = in[i] ^ out[n % 7 ? 99 / (n % 7) : 0];
    return 0;
}

TRIAL(bins_of_structs) {
    struct bin bins[5] = {0};
    foreach (i, 0, n) {
        struct bin *bin = &bins[in[i] % 5];
        bin->count++;
        bin->sum += in[i];
        if (in[i] - 50 < bin->low) bin->low = in[i] - 50;
        if (i % 2)
            bin->odd++;
        else
            bin->even++;
    }
    for (int k = 0; k < 5; k++)
        out[k] = bins[k].count + bins[k].sum * 3 + bins[k].low * 5 + bins[k].odd * 7 + bins[k].even;
    return 0;
}

TRIAL(linear_but_shared) {
    foreach (i, 0, n) {
        out[i / 4] += in[i];
        out[1000 + (i >> 5)] |= (in[i] & 1) << (i & 15);
        out[2000 + i * (n % 2)] += in[i];
    }
    return 0;
}

TRIAL(overlapping_windows) {
    foreach (i, 0, n)
        for (int k = 0; k < 4; k++) out[i + k] += in[i] * k;
    return 0;
}

TRIAL(updates_in_order) {
    int ends[4] = {1000, 1400, 1800, 2200};
    calls = 0;
    foreach (i, 0, n) {
        out[in[i] % 7] = (out[in[i] % 7] * 3 + i) % 1009;
        out[ends[in[i] % 4]++] = i;
        out[3000 + i] = next_ticket();
    }
    return calls;
}

TRIAL(ordered_in_an_inner_loop) {
    int ends[2] = {1000, 2500};
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) {
            out[in[i + k] % 3] = (out[in[i + k] % 3] * 5 + k) % 1009;
            out[ends[in[i + k] % 2]++] = i;
        }
    return ends[0];
}

TRIAL(places_chosen_by_a_ticket) {
    foreach (i, 0, n) out[10 + out[0]++ % 4] += in[i];
    foreach (i, 0, n) out[30 + i - (out[1]++ - 1)] += in[i];
    foreach (i, 0, n) {
        int ticket = out[2]++;
        for (int k = 0; k < in[i] % 3; k++) out[40] = ticket;
        for (int k = 0; k < ticket % 5; k++) out[41] = k;
    }
    foreach (i, 0, n) {
        int ticket = out[n % 2 ? 3 / (n % 2) : 4];
        out[n % 2 ? 3 / (n % 2) : 4] = ticket + 1;
        out[50 + ticket % 4] += in[i];
    }
    int ring[4] = {1, 2, 3, 4};
    foreach (i, 0, n) {
        int ticket = out[5]++;
        ring[ticket % 4] = in[i];
        out[100 + i] = ring[(ticket + n / 1000) % 4];
    }
    return ring[0] + 100 * ring[1] + 10000 * ring[2];
}

TRIAL(linked_buckets) {
    int *head = out, *next = out + 100;
    foreach (i, 0, n) {
        next[i] = head[in[i] % 9];
        head[in[i] % 9] = i;
    }
    return 0;
}

TRIAL(latest_store_stays) {
    foreach (i, 0, n) {
        out[in[i] % 11] = i;
        if (in[i] > 70) out[20] = i;
        out[30 + i / 3] = in[i];
        for (int k = 0; k < in[i] % 3; k++) out[200 + in[i + k] % 6] = i * 4 + k;
        for (int k = 0; k < 3; k++) out[1000 + i + k] = i * 4 + k;
    }
    return 0;
}

TRIAL(latest_copy_stays) {
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++)
            memcpy(out + in[i + k] % 5 * 4, in + i + k, sizeof *in * (1 + in[i] % 3));
    return 0;
}

TRIAL(depth_buffer) {
    int *depth = out, *owner = out + 100;
    foreach (i, 0, n) {
        int pixel = in[i] % 6, z = in[i + 1];
        if (z > depth[pixel]) {
            depth[pixel] = z;
            owner[pixel] = i;
        }
    }
    return 0;
}

#define IN_ROUNDS for (int k = 0, x; x = in[i + k] + i / 2, k < in[i] % 4; k++)

TRIAL(updates_that_only_look_like_a_maximum) {
    int records = 0;
    foreach (i, 0, n) IN_ROUNDS if (x > out[x % 3]) out[x % 3] = x, records += i;
    foreach (i, 0, n) IN_ROUNDS if ((x > out[10 + x % 3]) == i % 2) out[10 + x % 3] = x;
    foreach (i, 0, n) IN_ROUNDS if (x > out[20 + x % 3] || x % 5 == 0) out[20 + x % 3] = x;
    return records;
}

TRIAL(first_visit) {
    char seen[100] = {0};
    int distinct = 0;
    foreach (i, 0, n)
        if (!seen[in[i]]) {
            seen[in[i]] = 1;
            distinct++;
            out[i] = -1;
        }
    return distinct;
}

TRIAL(sums_of_rows_and_columns) {
    foreach_2d (y, 0, n / 10, x, 0, 27) {
        out[y] += in[y * 27 + x];
        out[100 + x] += in[y * 27 + x];
        out[200 + x + y] ^= in[y * 27 + x];
    }
    return 0;
}

TRIAL(under_threads) {
    float weights[4] = {0};
    parallel_foreach (i, 0, n * 10) {
        out[in[i] % 10]++;
        weights[in[i] % 4] += real[i];
        if (in[i] > out[20 + i % 3]) out[20 + i % 3] = in[i];
        if (in[i] % 2) {
            if (in[i] < out[29]) out[29] = in[i];
        } else {
            out[30] += in[i];
        }
        out[100 + (i + 7) % (n * 10)] = i;
    }
    return weights[0] + weights[3];
}

TRIAL(own_element_under_threads) {
    parallel_foreach (i, 0, n) {
        int *own = &out[(i + 7) % n];
        *own = in[i];
        if (in[i] % 2) out[1000 + i] = in[in[i]];
        out[2000 + i] = *own;
    }
    return 0;
}

TRIAL(rows_sorted_under_threads) {
    int width = n % 9 + 2;
    parallel_foreach (y, 0, n) {
        int *row = out + y * width;
        for (int k = 0; k < width; k++) {
            int at = k;
            for (row[k] = in [y + k]; at > 0 && row[at] < row[at - 1]; at--) {
                int t = row[at];
                row[at] = row[at - 1], row[at - 1] = t;
            }
        }
    }
    return 0;
}

TRIAL(lane_builtins_between_accesses) {
    foreach (i, 0, n) {
        int *own = &out[100 + (i + 7) % n], old = *own;
        if (ls_any(old > 9)) old += old > 9;
        *own = old * 3;
        out[in[i] % 4] = out[in[i] % 4] + ls_shuffle(in[i], ls_lane());
    }
    return 0;
}

TRIAL(long_updates_under_threads) {
    uint8_t *top = (uint8_t *)(out + 2);
    parallel_foreach (i, 0, n) {
        out[0] = out[0] + in[in[i]] + 1;
        out[100 + i] = in[in[i]];
        out[1] *= -1;
        uint8_t x = (uint8_t)in[i];
        *top = x > *top ? x : *top;
    }
    return 0;
}

static int halved(int x) { return x / 2; }
static int (*volatile unknown)(int) = halved;

TRIAL(updates_around_calls_under_threads) {
    int (*call)(int) = unknown;
    long double totals[2] = {0};
    parallel_foreach (i, 0, n) out[0] = out[0] < call(-in[i]) ? out[0] : call(-in[i]);
    parallel_foreach (i, 0, n) out[1] = out[1] * (call(in[i]) % 2 ? -1 : 1);
    parallel_foreach (i, 0, n) out[2] = in[i] % 2 ? out[2] + call(i) : out[2] - call(in[i]);
    parallel_foreach (i, 0, n) totals[in[i] % 2] += real[i];
    return (double)(totals[0] - totals[1]);
}

static void put_later(int *place, int value, int depth) {
    if (depth) put_later(place, value + 1000, depth - 1);
    if (depth != 1) *place = value;
    if (depth > 2) put_later(place + 1, value, depth - 2);
}
static void plot(int *canvas, int at, int colour) { canvas[at] = colour; }
static __attribute__((noinline)) void plot_slowly(int *canvas, int at, int colour) {
    canvas[at] = colour;
}

TRIAL(one_store_reached_several_times) {
    foreach (i, 0, n) put_later(&out[in[i] % 7], i, in[i] % 5);
    foreach (i, 0, n) {
        plot(out + 100, in[i] % 9, i);
        plot(out + 100, in[i + 1] % 9, -i);
    }
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) plot_slowly(out + 200, in[i + k] % 9, i + k);
    return 0;
}

TRIAL(one_store_reached_with_unlike_places) {
    foreach (i, 0, n) {
        plot(out, i + in[i] % 3, i);
        plot(out, i + in[i + 1] % 3, -i);
    }
    foreach (i, 0, n) {
        if (in[i] % 3) plot(out + 400, n / 1000, i);
        out[500 + i] = 1;
        if (in[i] % 2) plot(out + 400, 0, -i);
    }
    foreach (i, 0, n) {
        plot(out + 1000, i, i);
        plot(out + 1000, in[i], -i);
    }
    foreach (i, 0, n) {
        plot(out + 2000, in[i] % 5 * 2, i);
        plot(out + 2000, in[i + 1] % 5 * 2 + 1, i);
        plot(out + 2000, in[i] % 5 * 2 + 1, -i);
    }
    return 0;
}

TRIAL(places_that_only_seem_to_be_own) {
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) out[in[i + k] > 50 ? 1 + i * 4 + k : 0] = i * 4 + k;
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) out[1500 + i * (in[i + k] % 2)] = i * 4 + k;
    foreach (i, 0, n)
        for (int k = 0; k < n % 3 + 2; k++) out[3000 + i * k] = i * 4 + k;
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) out[2000 + (i + k > 50 ? 50 : i + k)] = i * 4 + k;
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) out[in[i + k] % 2 ? 2500 + i : 2501 + i] = i * 4 + k;
    return 0;
}

TRIAL(walks_into_the_next_iterations_place) {
    foreach (i, 0, n)
        for (int k = 0, *place = out + i; k < in[i] % 4; k++) *place++ = i * 4 + k;
    foreach (i, 0, n)
        for (int k = 0, at = 400 + i; k < in[i] % 4; at += in[i + k++] % 3) out[at] = i * 4 + k;
    return 0;
}

TRIAL(stores_that_stray_from_the_index) {
    foreach (i, 0, n)
        for (int k = 0; k < n % 5; k++) out[i + in[k] % 3] = i * 7 + k;
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) out[400 + i + k] = i * 7 + k;
    foreach (i, 0, n)
        for (int k = 0; k < n % 5; k++) out[800 + i] += out[1200 + 2 * i + in[i] % 5]++;
    foreach (i, 0, n)
        for (int k = i; k < i + 3; k++) out[2000 + k] = i;
    parallel_foreach (i, 0, n)
        for (int k = 0; k < n % 5; k++) out[2400 + i + in[k]] += k;
    return 0;
}

TRIAL(totals_in_uneven_loops) {
    int halvings[2] = {0};
    foreach (i, 0, n) {
        int x = (int)(real[i] * 4) + 60;
        do out[0]++, out[1] ^= x;
        while (x /= 3);
    }
    foreach (i, 0, n) {
        int x = (int)(real[i] * 4) + 60;
        do halvings[n & 1] += x;
        while (x /= 2);
    }
    return halvings[n & 1];
}

static void fill_window(int *window, int value, int depth) {
    window[(value + depth) % 10] = value;
    if (depth) fill_window(window, value + 1, depth - 1);
    if (depth > 2) fill_window(window, value + 2, depth - 3);
}

TRIAL(recursion_in_overlapping_windows) {
    foreach (i, 0, n) fill_window(out + i, i, in[i] % 5);
    return 0;
}

TRIAL(several_stores_past_a_running_sum) {
    int kept = 0, ended = 1000;
    foreach (i, 0, n) {
        out[kept] = i;
        out[kept + 1] = -i;
        kept += in[i] % 3;
    }
    foreach (i, 0, n) {
        int length = in[i] % 4, *word = out + ended;
        for (int k = 0; k < length; k++) word[k] = i;
        word[length] = -1;
        ended += length;
    }
    return kept + ended;
}

#define OVERRUN(rounds, place, advance)                                                            \
    foreach (i, 0, n) {                                                                            \
        int length = in[i] % 4, keeps = in[i + 1] % 2;                                             \
        for (int k = 0; rounds; k++) out[place] = i * 4 + k;                                       \
        advance;                                                                                   \
    }

TRIAL(loops_that_store_past_a_running_sum) {
    int end = 0;
    OVERRUN(k < length, end + k, if (keeps) end += length)
    OVERRUN(k < length, end + k, end += length * keeps)
    OVERRUN(k < length, end + 2 * k, end += length)
    OVERRUN(k < length, end + in[i + k] % 3, end += length)
    OVERRUN(k < length, end, end += keeps)
    OVERRUN(in[i] >> 2 * k, end + k, end += keeps)
    foreach (i, 0, n)
        for (int k = 0; k < in[i] % 4; k++) {
            out[end] = i * 4 + k;
            end += in[i + k] % 2;
        }
    foreach (i, 0, n) {
        int saved = end;
        for (int rest = in[i]; rest; rest /= 5) out[end++] = i * 100 + rest;
        if (in[i + 1] % 2) end = saved;
    }
    return end;
}

static void put(int *place, int value) { *place = value; }

#define PAIR(first, second, advance)                                                               \
    foreach (i, 0, n)                                                                              \
        if (in[i] % 3) {                                                                           \
            put(out + (first), 2 * i);                                                             \
            put(out + (second), 2 * i + 1);                                                        \
            advance;                                                                               \
        }

TRIAL(pairs_that_reach_past_a_running_sum) {
    int end = 1, down = 900, *to = out + 500;
    n = n < 40 ? n : 40;
    PAIR(end, end + 1, end++)
    PAIR(end, end + 1, end += 1 + in[i + 1] % 2)
    PAIR(end, end + 1, if (in[i + 1] % 2) end += 2)
    PAIR(end - 1, end + 1, end += 2)
    PAIR(end, end + 1, end += n / 40)
    PAIR(down, down - 1, down--)
    PAIR(to - out, to + 1 - out, to++)
    foreach (i, 0, n) {
        int length = 1;
        put(to, i);
        if (in[i] % 2) put(to + 1, -i), length = 1 + in[i + 1] % 2;
        to += length;
    }
    foreach (i, 0, n) {
        out[end] = -i;
        for (int k = 0; k < in[i] % 4; k++) out[end + 1 + k] = i * 4 + k;
        end += in[i] % 4;
    }
    foreach (i, 0, n)
        for (int k = 0; k < 3; k++) out[end] = i, out[++end] = -i;
    foreach (i, 0, n)
        for (int k = 0; k < n % 4; k++) end += 1 + in[i] % 2, out[end + k] = i;
    return end + down + (int)(to - out);
}

TRIAL(gathered_addend_just_written) {
    int *volatile hidden = out + 1, *next = hidden, total = 0;
    foreach (i, 0, n) {
        next[i * 7 % 512] = in[i] + (total < 0);
        total += out[i * 7 % 512 + 1];
    }
    return total;
}

TRIAL(index_reloaded_for_each_use) {
    for (int i = ls_lane(); i < n; i += ls_gang_size()) {
#define BIN out[1000 + (uint32_t)out[(i + n / 3) % n] % 5]
        out[(i + n / 3) % n] ^= 1;
        BIN = BIN < -in[i] ? BIN : -in[i];
    }
    return 0;
}

/* External, so that no argument is known. */
__spmd void dead_case(int n, int64_t wide, const int *in, int *out) {
    foreach (i, 0, n) {
        switch (in[i + 2] & 7) {
        default:
            switch (in[i] & 7) {
            case 6: {
                int fuel = 6;
                if (!(in[i + 1] == 1)) {
                    if (fuel-- > 0) goto second;
                }
            first:;
            second:
                if (fuel-- > 0) goto first;
            } break;
            case 3: ((float *)out)[1000 + i] -= 1; break;
            case 0:
                // NOLINTNEXTLINE(misc-redundant-expression): it must fold late.
                if ((uint32_t)wide < (uint32_t)wide) continue;
            }
        case 4:;
        }
        out[2 * i] = i;
    }
}

static void (*volatile hidden)(int, int64_t, const int *, int *) = dead_case;

TRIAL(dead_case_beside_a_tangle) {
    hidden(n, n, in, out);
    return 0;
}

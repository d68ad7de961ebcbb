/* Code that observes lanes, written so that any gang gives the same. */
// RUN: %same_as_plain -O2
// RUN: %same_as_plain -O1 -fsanitize=undefined -fno-sanitize-recover
// RUN: %same_as_plain -O0 %option-gang=4
#include "trial.h"

static int calls;
static __attribute__((noinline)) int ticket(void) { return ++calls; }
static __attribute__((noinline)) int gang_total(int x) { return ls_reduce_add(x); }
static __attribute__((noinline)) void add_to(int *sum, int x) { *sum += x; }

static int collatz(__varying int x, __uniform int limit) {
    int steps = 0;
    for (__uniform int k = 0; k < limit && ls_any(x > 1); k++)
        if (x > 1) x = x % 2 ? 3 * x + 1 : x / 2, steps++;
    return steps;
}

TRIAL(uniform_code_runs_once) {
    calls = 0;
    int *shared = malloc(sizeof *shared), sum = 0;
    *shared = ticket();
    for (int i = ls_lane(); i < n; i += ls_gang_size()) sum += in[i];
    *shared += ls_reduce_add(sum);
    out[0] = *shared + ticket();
    free(shared);
    return calls;
}

TRIAL(varying_control_acts_for_each_lane) {
    calls = 0;
    for (int i = ls_lane(); i < n; i += ls_gang_size()) {
        if (in[i] > 50) ticket();
        out[0]++;
    }
    return calls;
}

static int through_an_array(int x) {
    int copies[x % 3 + 1];
    for (int k = 0; k <= x % 3; k++) copies[k] = x + k;
    return copies[x % 3];
}

TRIAL(update_around_an_allocation) {
    for (int i = ls_lane(); i < n; i += ls_gang_size()) out[2] = out[2] - through_an_array(in[i]);
    return 0;
}

static int slot_for(float x) { return (x > -1e9f && x < 1e9f ? (int)x : 0) & 1; }

TRIAL(uniform_index_computed_twice) {
    float x = real[0];
    for (int i = ls_lane(); i < n; i += ls_gang_size()) out[slot_for(x)] = out[slot_for(x)] + 1;
    foreach (i, 0, n) out[2 + slot_for(x)] = out[2 + slot_for(x)] + in[i];
    return 0;
}

TRIAL(bit_field_in_a_plain_loop) {
    for (int i = ls_lane(); i < n; i += ls_gang_size()) {
        struct {
            unsigned low : 2;
        } bits;
        bits.low = in[i];
        out[i] = bits.low + in[i];
    }
    return 0;
}

TRIAL(kept_in_lanes) {
    __varying int sum = 0, best = -1, bins[4] = {0};
    __varying struct {
        int count;
        float total;
    } odd = {0};
    for (int round = 0; round < 2; round++)
        foreach (i, 0, n) {
            add_to(&sum, in[i]);
            best = in[i] > best ? in[i] : best;
            bins[in[i] % 4]++;
            if (in[i] % 2) odd.count++, odd.total += real[i];
        }
    for (int k = 0; k < 4; k++) out[k] = gang_total(bins[k]);
    return ls_reduce_add(sum) + ls_reduce_max(best) + ls_reduce_add(odd.count + odd.total);
}

TRIAL(assigned_once_in_each_step) {
    __uniform int total = 0, kept = 0;
    __uniform float top = -99;
    foreach (i, 0, n) {
        int before = total + ls_scan_add(in[i]);
        out[i] = before;
        total += gang_total(in[i]);
        top = fmaxf(top, ls_reduce_max(real[i]));
        uint64_t large = ls_ballot(in[i] > 60);
        if (in[i] > 60)
            out[1000 + kept + __builtin_popcountll(large & ((1ull << ls_lane()) - 1))] = i;
        kept += __builtin_popcountll(large);
    }
    return total + top + kept;
}

TRIAL(array_filled_step_by_step) {
    int totals[ROOM], sum = 0;
    __uniform int steps = 0;
    foreach (i, 0, n) {
        totals[steps] = ls_reduce_add(in[i]);
        out[i] = totals[steps / 2] >= 0;
        steps++;
    }
    for (int k = 0; k < steps; k++) sum += totals[k];
    return sum;
}

TRIAL(turns) {
    __uniform unsigned hash = 0;
    __uniform int sizes[5] = {0};
    foreach (i, 0, n) {
        if (in[i] % 3 == 0) continue;
        foreach_active (lane) hash = hash * 31 + ls_broadcast(in[i], lane);
        foreach_unique (key, in[i] % 5) {
            sizes[key] += ls_reduce_add(1);
            if (key == 2) continue;
            foreach_unique (sign, real[i] < 0 ? -0.0f : 0.0f) out[i] = key + !!signbit(sign);
        }
    }
    return hash + sizes[1] + 1000 * sizes[2];
}

TRIAL(buffer_between_lanes) {
    int buffer[LS_MAX_GANG], total = 0, sum = 0;
    for (int i = ls_lane(); i < n; i += ls_gang_size()) sum += in[i];
    buffer[ls_lane()] = sum;
    for (int k = 0; k < ls_gang_size(); k++) total += buffer[k];
    return total;
}

TRIAL(lane_function_with_a_vote) {
    foreach (i, 0, n)
        if (in[i] % 7) out[i] = collatz(in[i], 40);
    return ls_first(collatz(27, 200));
}

TRIAL(lanes_rejoin_after_a_loop) {
    __uniform int total = 0;
    foreach (i, 0, n) {
        int k = 0;
        for (;; k++)
            if (in[i + k] > 70 || k == 9) break;
        switch (k) {
        case 0: k = 5; break;
        case 3: goto done;
        }
        k++;
    done:
        total += ls_reduce_add(k);
    }
    return total;
}

TRIAL(loop_of_each_lane) {
    int total = 0;
    for (int row = ls_lane(); row < n; row += ls_gang_size()) {
        int sum = 0;
        foreach (k, 0, in[row] % 9) sum += in[row + k];
        total += sum;
    }
    return ls_reduce_add(total);
}

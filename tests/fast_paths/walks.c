/* Loops that walk each lane's own row, or that end at random and refill their lanes. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain_on_sse4 -O2 -ffp-contract=off
#include "../language/trial.h"

static uint32_t next_random(uint32_t *state) { return (*state = *state * 69069 + 1) >> 24; }

TRIAL(rows_of_each_type) {
    const uint8_t *bytes = (const uint8_t *)in;
    int width = n % 11 + 1;
    foreach (i, 0, n) {
        float sum = 0;
        uint32_t hash = 0;
        for (int k = 0; k < width; k++) sum = sum * 0.3f + real[i * width + k];
        for (int k = i; k < i + in[i]; k++) hash = hash * 31 + bytes[k];
        for (int k = in[i]; k >= in[i + 1]; k--) hash = hash * 7 + (uint32_t)in[k];
        out[i] = (int)(hash % 1000) + (int)(sum * 1000);
    }
    return 0;
}

TRIAL(gathered_fields) {
    struct record {
        float x, y;
        short weight;
        signed char sign, flags;
        int id;
        double mass, charge;
    } records[100];
    for (int k = 0; k < 100; k++)
        records[k] =
            (struct record){real[k], real[k + 1], (short)(in[k] - 50), -1, 3, k, k * 0.5, n};
    const struct record *volatile hidden = records, *table = hidden;
    foreach (i, 0, n) {
        const struct record *r = &table[in[i]];
        out[i] = (int)(r->x * r->y + r->mass * r->charge) + r->weight * r->sign + r->flags + r->id;
    }
    return 0;
}

TRIAL(flat_indices) {
    int width = n % 13 + 1;
    foreach (i, -n, n) {
        int y = i / width, x = i % width;
        out[400 + y * width + x] += in[400 + (y + 1) * width + x] + x;
    }
    return 0;
}

TRIAL(refilled_iterations) {
    int total = 0, longest = -1, where = -1, last = -1;
    foreach (i, 0, n) {
        uint32_t state = (uint32_t)in[i] + (uint32_t)i;
        int steps = 0;
        if (in[i] < 10) continue;
        while (next_random(&state) > 5) steps++;
        out[i] += steps;
        total += steps;
        if (steps > longest) longest = steps, where = i;
        if (steps > 60) last = i;
    }
    return total + 1e5 * where + 1e8 * last;
}

TRIAL(refilled_tallies) {
    parallel_foreach (i, 0, n * 5) {
        uint32_t state = (uint32_t)i;
        while (next_random(&state) > 9) out[state >> 29]++;
    }
    return 0;
}

TRIAL(refilled_samples) {
    foreach_2d (y, 0, n / 9, x, 0, 9) {
        uint32_t state = (uint32_t)in[y * 9 + x];
        float light = 0;
        for (int sample = 0; sample < n % 7; sample++) {
            float share = 1;
            for (int depth = 0; depth < 40 && next_random(&state) > 30; depth++) share *= 0.9f;
            light += share * (float)sample;
        }
        out[y * 9 + x] = (int)(light * 1000);
    }
    return 0;
}

TRIAL(totals_around_walks) {
    foreach (i, 0, n) {
        uint32_t state = (uint32_t)i;
        int round = 0;
        do {
            int steps = 0;
            while (next_random(&state)) steps++;
            out[0] += steps;
        } while (++round < n % 3 + 20);
    }
    foreach (i, 0, n) {
        uint32_t state = (uint32_t)i;
        for (int round = 0; round < 2; round++) {
            out[1] += (int)(state & 7);
            while (!round && next_random(&state)) continue;
        }
    }
    return 0;
}

static int last_level(int level, int x) {
    for (int k = 0; k < 4; k++) {
        short zeroed_by_a_loop[5] = {1, (short)level};
        for (int j = 0; j < 1; j++) x = level;
    }
    return level > 90 ? x + last_level(level - 5, 1) : x;
}

TRIAL(loop_straight_after_a_loop) {
    foreach (i, 0, n) out[i] = last_level(in[i], -2);
    return 0;
}

#define NUDGE(k)                                                                                   \
    if (x % 7 > (k) % 7) x += 100 / (in[i + (k)] + 1);
#define NUDGES(k) NUDGE(k) NUDGE(k + 1) NUDGE(k + 2) NUDGE(k + 3) NUDGE(k + 4)

TRIAL(many_joins_on_both_ways) {
    foreach (i, 0, n) {
        int x = in[i];
        if (ls_coherent(i < 200)) {
            NUDGES(0) NUDGES(5)
        }
        NUDGES(10) NUDGES(15) NUDGES(20) out[i] = x;
    }
    return 0;
}

/* Reductions and arg-max, as people spell them. */
// RUN: %same_as_plain -O2 -ffp-contract=off
// RUN: %same_as_plain -O1 -ffp-contract=off -fsanitize=undefined -fno-sanitize-recover
#include "trial.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

static int larger(int a, int b) { return a > b ? a : b; }
static float smaller(float a, float b) {
    if (a < b) return a;
    return b;
}
static void accumulate(long *sum, int x) { *sum += x; }

TRIAL(sums_in_branches) {
    long sum = 5;
    unsigned char wrapping = 250;
    foreach (i, 0, n) {
        if (in[i] < 20) continue;
        switch (in[i] % 3) {
        case 0: sum += in[i]; break;
        case 1: sum = sum - 7 + i; /* fall through */
        default: accumulate(&sum, 3);
        }
        for (int k = 0; k < in[i] % 4; k++) wrapping += k;
    }
    return sum * 256 + wrapping;
}

/* Each lane's part overflows, although C's sum never does. */
TRIAL(alternating_sum) {
    int sum = 0;
    foreach (i, 0, n) sum += i % 2 ? -2000000000 : 2000000000;
    return sum;
}

TRIAL(mixed_precision_sums) {
    float narrow = 1;
    double wide = 2;
    int counted = 0;
    foreach (i, 0, n) {
        narrow += 0.5 * real[i];
        wide -= real[i] * real[i];
        counted += real[i] > 0 && in[i] % 2;
    }
    return narrow + wide + counted;
}

TRIAL(folded_operands) {
    int sign = 3;
    unsigned mask = ~0u;
    float scale = 1, flipped = 1;
    foreach (i, 0, n) {
        if (in[i] % 2) sign *= -1, flipped *= -1;
        if (in[i] > 90) scale *= 2;
        mask &= in[i] == 7 ? 0 : ~(1u << in[i] % 20);
    }
    return sign + mask + scale + flipped;
}

TRIAL(fused_sum) {
    float sum = 0;
    foreach (i, 0, n) sum = fmaf(real[i], 2, sum);
    return sum;
}

TRIAL(members_and_elements) {
    struct {
        float low, high;
        int count;
    } range = {99, -99, 0};
    float centre[3] = {0};
    foreach (i, 0, n) {
        range.low = fminf(range.low, real[i]);
        if (real[i] > range.high) range.high = real[i];
        range.count++;
        for (int k = 0; k < 3; k++) centre[k] += real[3 * i + k];
    }
    return range.low + 3 * range.high + range.count + centre[0] + 2 * centre[1] + 4 * centre[2];
}

TRIAL(extremes_through_helpers) {
    int top = -1, peak = 0;
    float bottom = 100, error = 0;
    short narrow = 1000;
    foreach (i, 0, n) {
        top = larger(top, in[i]);
        bottom = smaller(real[i], bottom);
        peak = MAX(peak, abs(in[i] - 50));
        error = MAX(error, fabsf(real[i] - real[i + 1]));
        narrow = MIN(narrow, (short)(in[i] - 9));
    }
    return top + bottom + peak + error + narrow;
}

TRIAL(extreme_of_an_expression) {
    float best = -1000;
    int where = -1;
    foreach (i, 0, n) {
        if (real[i] * 2 + in[i] > best) {
            best = real[i] * 2 + in[i];
            where = i;
        }
    }
    return best * 1000 + where;
}

static int digit_sum(int x) {
    int sum = 0;
    for (; x; x /= 10) sum += x % 10;
    return sum;
}

TRIAL(extreme_of_a_call) {
    int best = 0, lowest = 99, where = -1;
    foreach (i, 0, n) best = MAX(best, digit_sum(in[i] * i));
    foreach (i, 0, n)
        if (digit_sum(in[i] + 5) < lowest) lowest = digit_sum(in[i] + 5), where = i;
    foreach (i, 0, n) lowest = MIN(lowest, i % 3 ? in[i] : 7);
    return best + 100 * lowest + 10000 * where;
}

TRIAL(extreme_in_two_spellings) {
    float best = NAN;
    foreach (i, 0, n) {
        if (real[i] > best) best = real[i];
        if (in[i] > 90) best = fmaxf(best, -real[i]);
    }
    return best;
}

TRIAL(extreme_after_a_store) {
    int best = -1;
    foreach (i, 0, n) {
        out[i] = in[i] ^ 21;
        if (out[i] > best) best = out[i];
    }
    return best;
}

TRIAL(extremes_in_one_chain) {
    int low = 100, high = -1, low_at = -1, high_at = -1;
    foreach (i, 0, n) {
        if (in[i] < low) low = in[i], low_at = i;
        if (in[i] >= high) high_at = i, high = in[i];
    }
    return ((low * 100 + high) * 1000.0 + low_at) * 1000 + high_at;
}

TRIAL(extreme_with_continue) {
    int best = 100, where = -1;
    foreach (i, 0, n) {
        if (in[i] % 2) continue;
        if (in[i] >= best) continue;
        best = in[i];
        where = i;
    }
    return best * 1000 + where;
}

TRIAL(extreme_in_one_arm) {
    int best = -1, where = -1;
    foreach (i, 0, n) {
        int kind = 1;
        if (in[i] % 2) {
            if (in[i + 1] > best) best = in[i + 1], where = in[i + 2];
        } else {
            kind = in[i + 3];
        }
        out[i] = kind;
    }
    return best * 1000 + where;
}

TRIAL(extreme_that_starts_with_a_loop) {
    int best = -1, digits = 0;
    foreach (i, 0, n)
        if (in[i] > best) {
            int rest = in[i], count = 0;
            do count++;
            while (rest /= 3);
            best = in[i], digits = count;
        }
    return best * 100 + digits;
}

TRIAL(extreme_with_conditionals) {
    int best = -1, where = -1;
    foreach (i, 0, n) {
        where = in[i] > best ? i : where;
        best = in[i] > best ? in[i] : best;
    }
    return best * 1000 + where;
}

TRIAL(extreme_in_an_inner_loop) {
    float nearest = 1e9f;
    int first = -1, second = -1;
    foreach (i, 0, n)
        for (int j = 0; j < i % 9; j++) {
            float distance = fabsf(real[i] - real[j] - 0.125f);
            if (distance < nearest) nearest = distance, first = i, second = j;
        }
    return nearest + first * 100 + second;
}

TRIAL(extreme_with_loaded_companions) {
    struct hit {
        float t;
        int id, kind;
        const int *at;
    } best = {1e9f, -1, -1, in};
    foreach (i, 0, n)
        if (real[i] > 0 && real[i] < best.t) best = (struct hit){real[i], i, in[i] / 3, in + i};
    return best.t + best.id * 100 + best.kind + (best.at - in);
}

TRIAL(extreme_of_two_candidates) {
    int best = -1, where = -1;
    foreach (i, 0, n) {
        if (in[2 * i] > best) best = in[2 * i], where = 2 * i;
        if (in[2 * i + 1] > best) best = in[2 * i + 1], where = 2 * i + 1;
    }
    return best * 1000 + where;
}

TRIAL(extreme_of_a_wider_type) {
    double best = -100;
    long count = 0;
    size_t first = (size_t)n;
    foreach (i, 0, n) {
        if (real[i] > best) best = real[i];
        if (in[i] > count) count = in[i];
        if (in[i] > 90 && (size_t)i < first) first = (size_t)i;
    }
    return best + count * 100 + first * 10000.0;
}

TRIAL(extreme_in_a_rectangle) {
    int best = -1, row = -1, column = -1;
    foreach_2d (y, 0, n / 10, x, 0, 21)
        if (in[y * 21 + x] / 10 > best) best = in[y * 21 + x] / 10, row = y, column = x;
    return best * 10000 + row * 100 + column;
}

TRIAL(truths) {
    _Bool any = 0, all = 1, parity = 0, seen = 0;
    int sorted = 1, changed = 0;
    foreach (i, 0, n) {
        any |= in[i] == 42;
        all &= in[i] != 17;
        parity ^= in[i] & 1;
        seen = seen || real[i] > 12;
        sorted = sorted && in[i] <= in[i + 1] + 90;
        if (in[i] == 99) changed = 1;
    }
    return any + 2 * all + 4 * parity + 8 * seen + 16 * sorted + 32 * changed;
}

TRIAL(truth_with_a_guarded_read) {
    _Bool all = 1, any = 0;
    foreach (i, 0, n) {
        all = all && in[in[i]] > 0 && 100 / (in[i] + 1) < 100;
        if (!any && in[i] > 97) any = 1;
    }
    int either = 2 * (n == 7);
    foreach (i, 0, n) {
        int rare = in[i] > 98;
        either = either || rare;
    }
    return all + 2 * any + 4 * either;
}

TRIAL(whose_address_is_taken) {
    int sum = 3, best = 4;
    printf("%d\n", snprintf(NULL, 0, "%p %p", (void *)&sum, (void *)&best) > 0);
    foreach (i, 0, n) {
        sum += in[i];
        if (in[i] > best) best = in[i];
    }
    return sum * 100 + best;
}

TRIAL(in_nested_loops) {
    long total = 0;
    for (int round = 0; round < 3; round++) {
        int row = round;
        foreach (i, 0, n) {
            foreach (k, 0, in[i] % 5) total += k + round;
            row ^= in[i];
        }
        out[round] = row;
    }
    return total;
}

TRIAL(of_wide_types) {
    __int128 wide = 1;
    long double sum = 0.5, top = -20;
    _Complex float turn = 1;
    foreach (i, 0, n) {
        wide += (__int128)in[i] << 62;
        sum += real[i];
        if (real[i] > top) top = real[i];
        turn += __builtin_complex(real[i], (float)in[i]);
    }
    return (double)(wide >> 60) + sum + top + __real__ turn + 2 * __imag__ turn;
}

TRIAL(toggles_from_any_truth) {
    int always = 5, sometimes = -7, never = 9;
    _Bool flag = 0;
    foreach (i, 0, n) {
        always = !always;
        if (in[i] > 60) sometimes = !sometimes;
        if (in[i] > 100) never = !never;
        flag = 1;
    }
    return always + 10 * sometimes + 100 * never + 1000 * flag;
}

TRIAL(valid_candidates_in_an_inner_loop) {
    float best = -20;
    int where = -1;
    foreach (i, 0, n)
        for (int k = 0; k < n % 4 + 1; k++) {
            float x = real[i + k];
            _Bool valid = in[i + k] > 30;
            if (x >= best && valid) best = x, where = i;
        }
    return best + 100.0 * where;
}

TRIAL(calls_that_are_skipped_once_false) {
    int all = 1;
    srand(1); // NOLINT(bugprone-random-generator-seed)
    foreach (i, 0, n) all = all && rand() % 50;
    return all + 2 * (rand() % 1000);
}

TRIAL(fmin_from_a_nan) {
    float low = n % 2 ? NAN : real[0];
    foreach (i, 0, n) low = fminf(low, in[i] > 50 ? real[i] : NAN);
    return isnan(low) ? 99 : low;
}

TRIAL(validity_that_branches) {
    int best = 0, where = -1;
    foreach (i, 0, n) {
        int x = in[i];
        _Bool valid = i % 3 == 0 || in[i + 1] < 50;
        if (valid && x >= best) best = x, where = i;
    }
    return best + 100.0 * where;
}

static int halve(int x, int *half) { return *half = x / 2, x != 50; }
static int (*volatile hidden_halve)(int, int *) = halve;

TRIAL(right_operand_reaches_another_local) {
    int all = 5, (*call)(int, int *) = hidden_halve;
    foreach (i, 0, n) {
        volatile int seen = in[i];
        all = all && seen < 200;
        out[i] = seen;
    }
    foreach (i, 0, n) {
        int half = -1;
        all = all && call(in[i], &half);
        out[1000 + i] = half;
    }
    return all;
}

TRIAL(product_through_a_jump_into_a_loop) {
    int sign = 1;
    foreach (i, 0, n) {
        int fuel = in[i] % 3;
        for (int k = 0; k < n % 3; k++) {
            if (fuel-- > 0) goto spin;
            sign *= -1;
        }
        sign *= -1;
    spin:
        if (fuel-- > 0) goto spin;
        out[i] = fuel;
    }
    return sign;
}

TRIAL(wider_candidates_that_fit) {
    short most = -5, least = 700;
    uint8_t widest = 0;
    foreach (i, 0, n) {
        if ((in[i] * 77 & 1023) > most) most = in[i] * 77 & 1023;
        int gap = abs((uint8_t)in[i] - (uint8_t)(in[i + 1] * 3)), low = (in[i] & 63) - 40;
        if (gap >= widest) widest = (uint8_t)gap;
        if (low < least) least = (short)low;
    }
    return most + 1024 * widest + 1e6 * least;
}

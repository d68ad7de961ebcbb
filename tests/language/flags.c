/* SPMD code obeys the compiler's flags. */
// RUN: %same_as_plain -O2 -ffp-contract=off -fwrapv -funsigned-char -fno-strict-aliasing
// RUN: %same_as_plain -O3 -ffast-math -fwrapv -fno-strict-aliasing -fshort-enums
#include "trial.h"

enum colour { RED, GREEN, BLUE };

TRIAL(signed_overflow_wraps) {
    int sum = INT_MAX;
    foreach (i, 0, n) {
        int near_top = i + (INT_MAX - 20);
        out[i] = (near_top + 1 > near_top) + (int)((long)near_top >> 40) + in[i] * 100000000 / 4;
        out[1000 + i] = in[(long)(near_top < 0 ? near_top - INT_MIN : i)];
        out[2000 + i] = sum > 0;
        sum += 100000000;
    }
    return sum;
}

TRIAL(plain_char) {
    char lowest = 100;
    foreach (i, 0, n) {
        char c = (char)(in[i] * 3);
        out[i] = c / 2 + ls_add_sat(c, 100);
        if (c < lowest) lowest = c;
    }
    return lowest;
}

static int through_another_type(int *whole, short *half) {
    *whole = 1;
    *half = 2;
    return *whole;
}

TRIAL(types_may_alias) {
    foreach (i, 0, n) out[1000 + i] = through_another_type(out + i, (short *)(out + i) + in[i] % 2);
    return 0;
}

TRIAL(small_enums) {
    enum colour *colours = (enum colour *)out;
    foreach (i, 0, n) colours[i] = in[i] % 3;
    return 0;
}

/* The copies of a reduction must start from no NaN or infinity, which these flags rule out. */
TRIAL(fast_reductions) {
    float sum = 0, low = 99, high = -99, best = -99;
    int where = -1;
    foreach (i, 0, n) {
        sum += real[i] * 2;
        low = fminf(low, real[i]);
        if (in[i] % 2) high = high > real[i] ? high : real[i];
        if (real[i] > best) best = real[i], where = i;
    }
    return sum + 1000 * low + 3 * high + best + where;
}

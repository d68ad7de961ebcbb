/* A gang of one passes its mask and its truth values on through calls that stay calls. */
// RUN: %same_as_plain -O2 %option-gang=1
// RUN: %if sse2 %{ %compile -O2 %option-gang=1 %isa=avx512 -c %s -o %t.o %}
#include "trial.h"

#include <stdbool.h>

static int descend(int level, bool is_odd, int x) {
    if (level == 0) return x + is_odd;
    int first = descend(level - 1, is_odd, x + 1);
    return first ^ descend(level - 1, is_odd, first * 3);
}

static void walk(int n, int levels, const int *in, int *out) {
    foreach (i, 0, n)
        if (in[i] > 20) out[i] = descend(levels, in[i] & 1, i);
}

TRIAL(recursion) {
    walk(n, n % 5, in, out);
    return 0;
}

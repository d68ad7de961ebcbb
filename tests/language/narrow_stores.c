/* A small gang that stores a truncated value to one field of four leaves the other three alone. */
// RUN: %same_as_plain -O2 %option-gang=4
// RUN: %if sse2 %{ %compile -O2 %isa=avx512 %option-gang=4 -DONLY_LOOP -S %s -o %t.s %}
// RUN: %if sse2 %{ not grep -E '(vmovd|vmovss|vextractps|vpextrd)\s.*%%xmm[0-9]+, .*\(' %t.s %}
#include <lockstep.h>
#include <stdint.h>

void set_field(int n, const int *in, uint16_t *fields) {
    foreach (i, 0, n) fields[4 * i + 1] = (uint16_t)(in[i] * 1000 / 7);
}

#ifndef ONLY_LOOP
#include "trial.h"

TRIAL(one_field) {
    static uint16_t fields[ROOM];
    memset(fields, 0xFF, sizeof fields);
    set_field(n, in, fields);
    memcpy(out, fields, sizeof fields);
    return 0;
}
#endif

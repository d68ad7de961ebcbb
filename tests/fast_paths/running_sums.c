/* Lanes need not take turns with stores that a running sum moves past.
 * RUN: %compile -O2 %isa=avx2 %option-report=text -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not="take turns"
 */
#include <lockstep.h>
#include <stddef.h>

#define LOOP(name, type, start, ...)                                                               \
    __spmd type name(int n, const int *in, int *out) {                                             \
        type k = start;                                                                            \
        foreach (i, 0, n) {                                                                        \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        return k;                                                                                  \
    }

// clang-format off
LOOP(pairs, int, 0, if (in[i] & 1) { out[k] = i; out[k + 1] = in[i]; k += 2; })
LOOP(one_by_one, size_t, 0, if (in[i] & 1) { out[k++] = i; out[k++] = in[i]; })
LOOP(ahead, unsigned, 0, if (in[i] & 1) { out[++k] = i; out[++k] = in[i]; })
LOOP(either, int, 0, if (in[i] & 1) out[k++] = i; if (in[i] & 2) out[k++] = -i;)
LOOP(pointer, int *, out, if (in[i] & 1) { *k++ = i; *k++ = in[i]; })
LOOP(downwards, int, n, if (in[i] & 1) { out[--k] = i; out[--k] = in[i]; })
LOOP(two_arrays, int, 0, if (in[i] & 1) { out[k] = i; out[n + k] = in[i]; k++; })
LOOP(rounds, int, 0, for (int j = 0; j < in[i]; j++) { out[k++] = i; out[k++] = j; })
LOOP(lengths, int, 0, int length = 1; out[k] = i; if (in[i] > 9) out[k + 1] = 0, length = 2; k += length;)
// CHECK: running_sums.c:[[@LINE+1]]:{{.*}}take turns
LOOP(overruns, int, 0, if (in[i] & 1) { out[k] = i; out[k + 1] = in[i]; k++; })
// clang-format on

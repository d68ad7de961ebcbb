/* A file with no annotation compiles to the same bytes with and without the plugin.
 * DEFINE: %{flags} =
 * DEFINE: %{compare} = %cc %{flags} -c %s -o %t.o && mv %t.o %t.plain.o && \
 * DEFINE:   %cc %{flags} -fplugin=%build/lib/lockstep.so -c %s -o %t.o && cmp %t.o %t.plain.o
 * REDEFINE: %{flags} = -O0
 * RUN: %{compare}
 * REDEFINE: %{flags} = -O2
 * RUN: %{compare}
 * REDEFINE: %{flags} = -O3 -march=haswell -ffast-math -fPIC
 * RUN: %{compare}
 * GCC would record -fplugin among the switches.
 * REDEFINE: %{flags} = -O0 -g -gno-record-gcc-switches
 * RUN: %{compare}
 * REDEFINE: %{flags} = -O2 -g -gno-record-gcc-switches
 * RUN: %{compare}
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int calls;

inline int square(int x) { return x * x; }

static int by_length(const void *a, const void *b) {
    calls++;
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

float dot(int n, const float *x, const float *y) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}

int main(int argc, char **argv) {
    qsort((void *)argv, (size_t)argc, sizeof *argv, by_length);
    for (int i = 0; i < argc; i++) {
        char initial = argv[i][0];
        if (initial == '-') continue;
        if (initial == '.') break;
        printf("%s %d\n", argv[i], square(calls));
    }
    return 0;
}

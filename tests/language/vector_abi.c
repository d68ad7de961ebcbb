/* Lane functions in another file, with GCC's `declare simd` on either side or on neither. */
// DEFINE: %{ours} = %compile -O2 %isa=%best_isa -c %s
// DEFINE: %{theirs} = %plain -O2 -fopenmp-simd -march=native -DDECLARE_SIMD -c %s
// RUN: %{ours} -DCALLEES -o %t.callees.o && %{ours} -o %t.callers.o
// RUN: llvm-nm -u %t.callers.o | grep _ZGV
// RUN: %cc %t.callers.o %t.callees.o -o %t && %t
// RUN: %if gcc %{ %{theirs} -o %t.o && %cc %t.o %t.callees.o -o %t && %t %}
// RUN: %if gcc %{ %{theirs} -DCALLEES -o %t.o && %cc %t.callers.o %t.o -o %t && %t %}
#include <lockstep.h>
#include <stdint.h>
#include <stdio.h>

#ifdef DECLARE_SIMD
#define LANE_FUNCTION _Pragma("omp declare simd uniform(bias)")
#define EACH(i, n) _Pragma("omp simd") for (int i = 0; i < n; i++)
#else
#define LANE_FUNCTION
#define EACH(i, n) foreach (i, 0, n)
#endif

/* The result's type sets the lanes, so the second parameter takes part of a register, or several.
 */
#define SIGNATURES(X)                                                                              \
    X(float, double) X(double, float) X(int, int8_t) X(uint8_t, int) X(int16_t, float) X(long, int)
#define HEAD(R, P) LANE_FUNCTION R mix_##R(__varying R x, __varying P y, __uniform int bias)
#define MIXED(R, x, y, bias) (R)((x) > (y) ? (x) - (y) : (y) + (bias))

#ifdef CALLEES
#define DEFINE(R, P)                                                                               \
    HEAD(R, P) { return MIXED(R, x, y, bias); }
SIGNATURES(DEFINE)
#else
enum { N = 203 };

#define DEFINE(R, P)                                                                               \
    HEAD(R, P);                                                                                    \
    static int wrong_##R(int bias) {                                                               \
        static R x[N], all[N], some[N];                                                            \
        static P y[N];                                                                             \
        for (int i = 0; i < N; i++) x[i] = (R)(i * 37 % 101), y[i] = (P)(i * 11 % 97);             \
        EACH(i, N) all[i] = mix_##R(x[i], y[i], bias);                                             \
        EACH(i, N) if (y[i] > 30) some[i] = mix_##R(x[i], y[i], bias);                             \
        int wrong = 0;                                                                             \
        for (int i = 0; i < N; i++)                                                                \
            wrong += all[i] != MIXED(R, x[i], y[i], bias) || some[i] != (y[i] > 30 ? all[i] : 0);  \
        return wrong && printf("%d wrong results of type " #R "\n", wrong);                        \
    }
SIGNATURES(DEFINE)

int main(int argc, char **argv) {
#define CHECK(R, P) +wrong_##R(argc)
    return SIGNATURES(CHECK);
}
#endif

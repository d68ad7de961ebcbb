/* Lane functions in another file, built by Lockstep or by GCC for `omp declare simd`. */
// RUN: %compile -O2 %isa=sse2 -DLIBRARY -c %s -o %t.library.o
// RUN: llvm-nm %t.library.o | FileCheck %s --check-prefix=EXPORTS
// RUN: %compile -O2 %isa=sse2,%best_isa -c %s -o %t.user.o
// RUN: llvm-nm %t.user.o | FileCheck %s --check-prefix=IMPORTS
// RUN: %compile %t.user.o %t.library.o -o %t && %t && env LOCKSTEP_ISA=sse2 %t
// RUN: %compile -O0 %isa=%best_isa %option-gang=2 %s %t.library.o -o %t && %t
// RUN: %if gcc %{ %plain -O2 -fopenmp-simd -DLIBRARY -c %s -o %t.openmp.o %}
// RUN: %if gcc %{ %compile %t.user.o %t.openmp.o -o %t && %t && env LOCKSTEP_ISA=sse2 %t %}
// RUN: %if gcc %{ %plain -O3 -march=native -fopenmp-simd -c %s -o %t.openmp.o %}
// RUN: %if gcc %{ llvm-nm %t.openmp.o | grep -q _ZGV && %cc %t.openmp.o %t.library.o -o %t && %t %}
// REQUIRES: sse2

// EXPORTS-DAG: T _ZGVbM4vu_halvings
// EXPORTS-DAG: T _ZGVcN4vvv_mixed
// EXPORTS-DAG: T _ZGVdN8vu_halvings
// EXPORTS-DAG: T _ZGVeM64v_flipped
// EXPORTS-DAG: T halvings
// IMPORTS-DAG: U _ZGVbM4vu_halvings
// IMPORTS-DAG: U _ZGVbM4uv_count_in
#include <lockstep.h>

#pragma omp declare simd uniform(limit)
int halvings(__varying float x, __uniform int limit);
#pragma omp declare simd
double mixed(__varying short a, float b, const long *c);
#pragma omp declare simd
unsigned char flipped(__varying unsigned char x);
#pragma omp declare simd uniform(table)
void count_in(__uniform int *table, __varying int key);

#ifdef LIBRARY

#pragma omp declare simd uniform(limit)
int halvings(__varying float x, __uniform int limit) {
    int count = 0;
    for (; x > 1 && count < limit; x /= 2) count++;
    return count;
}

#pragma omp declare simd
double mixed(__varying short a, float b, const long *c) { return a < 0 ? b : b + *c / a; }

#pragma omp declare simd
unsigned char flipped(__varying unsigned char x) { return x % 3 ? ~x : x; }

#pragma omp declare simd uniform(table)
void count_in(__uniform int *table, __varying int key) { table[key]++; }

#else

#ifndef __LOCKSTEP__
#undef foreach
#define foreach(i, lo, hi) _Pragma("omp simd") for (int i = lo; i < hi; i++)
#endif

enum { N = 77 };

int main(void) {
    int steps[N], table[3] = {0}, failed = 0;
    unsigned char bytes[N];
    long numbers[N];
    double results[N] = {0};
    for (int i = 0; i < N; i++) numbers[i] = 1000L * i;
    foreach (i, 0, N) steps[i] = halvings(i * 3.5f, 6);
    foreach (i, 0, N) bytes[i] = flipped(i * 7);
    /* An inactive lane would divide by zero. */
    foreach (i, 0, N)
        if (i != 9) results[i] = mixed(i - 9, i, numbers + i);
    foreach (i, 0, N)
        if (i % 2) count_in(table, i % 3);
    for (int i = 0; i < N; i++)
        failed |= steps[i] != halvings(i * 3.5f, 6) || bytes[i] != flipped(i * 7) ||
                  results[i] != (i == 9 ? 0 : mixed(i - 9, i, numbers + i));
    return failed || table[0] != 13 || table[1] != 13 || table[2] != 12;
}

#endif

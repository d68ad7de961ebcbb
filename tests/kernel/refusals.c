/* Each is refused at its place, with the calls that lead there.
 * DEFINE: %{build} = %compile -O2 %isa=sse2 -c %s -o %t.o
 * DEFINE: %{refuse} = sh -c 'rm -f %t.o; ! %{build} -D$0 $1 2>%t.log && ! test -e %t.o && FileCheck %s --check-prefix=$0 <%t.log'
 * RUN: %{refuse} CHAIN && %{build} -DCHAIN %option-gpu=none
 * RUN: %{refuse} HOST && %{build} -DHOST %option-gpu=none
 * RUN: %{refuse} SIZES && %{build} -DSIZES %option-gpu=none
 * RUN: %{refuse} CALLS %option-gpu=none
 * RUN: %{refuse} RESULT && %{refuse} OUTSIDE && %{refuse} ARRAY && %{refuse} SHARED_ARRAY
 * RUN: %{refuse} TREE && %{refuse} TWO_BARRIERS && %{refuse} LEAVES_LOOP
 * RUN: %{refuse} OLD_GPU %option-gpu=sm_52
 * RUN: %{refuse} FORMAT %option-gpu=sm_90,gfx942 && %{build} -DFORMAT
 * RUN: %{refuse} CONVERSIONS && %{build} -DCONVERSIONS %option-gpu=gfx942
 * RUN: %{build} -DACCEPTED
 */
#include <lockstep.h>

#ifdef CHAIN
int lookup(int key);
// CHAIN: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: on a GPU, a kernel cannot use 'lookup', which has no body in this file
static int inner(int x) { return lookup(x); }
// CHAIN: refusals.c:[[@LINE+1]]:{{[0-9]+}}: note: called from here
static int recursive(int x) { return x > 9 ? recursive(x / 2) + recursive(x / 3) : inner(x); }
// CHAIN: refusals.c:[[@LINE+1]]:{{[0-9]+}}: note: called from here
static int outer(int x) { return recursive(x) + 1; }
// CHAIN: refusals.c:[[@LINE+2]]:{{[0-9]+}}: note: called from here
// CHAIN: refusals.c:[[@LINE+1]]:{{[0-9]+}}: note: in the kernel 'chain'
__kernel void chain(int *p) { *p = outer(*p); }
#endif

#ifdef HOST
extern const int table[4];
static int counter;
static int *const place = &counter, *const places[] = {0, &counter};
// HOST: error: {{.*}} 'table', whose value is not in this file
__kernel void elsewhere(int *p) { *p = table[*p]; }
// HOST: error: {{.*}} 'counter', which is a variable of the host
__kernel void through_table(int *p) { *p = *places[*p] + *place; }
// HOST: error: {{.*}} a call through a pointer
__kernel void indirect(int (*f)(void), int *p) { *p = f(); }
// HOST: error: {{.*}} floating types wider than double
__kernel void extended(long double *p) { *p *= 3; }
// HOST: error: {{.*}} integers wider than 64 bits
__kernel void wide(__int128 *p, float *x) { *x = (float)*p; }
#endif

#ifdef SIZES
struct large {
    char bytes[5000];
};
// SIZES: error: the arguments of 'many' take 5008 bytes
__kernel void many(char *p, struct large l) { *p = l.bytes[(int)*p]; }
// SIZES: error: the __groupshared variables of 'much' take 50000 bytes
__kernel void much(char *p) {
    __groupshared char all[50000];
    *p = all[(int)*p];
}
#endif

#ifdef CALLS
static void descend(int depth) {
    ls_barrier();
    if (depth) descend(depth - 1);
}
// CALLS: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: a kernel cannot call 'descend': {{.*}} recursive
__kernel void caller(int depth) { descend(depth); }
#endif

#ifdef RESULT
// RESULT: error: the kernel 'answer' must return void
__kernel int answer(void) { return 42; }
#endif

#ifdef OUTSIDE
// OUTSIDE: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} only in a __kernel
__spmd void gang(int *p) { *p = ls_local_id(0); }
#endif

#ifdef ARRAY
__kernel void across(int n, int *p) {
    // ARRAY: refusals.c:{{[0-9]+:[0-9]+}}: error: {{.*}}barrier
    int own[n];
    own[p[0]] = 1;
    ls_barrier();
    p[1] = own[p[2]];
}
#endif

#ifdef SHARED_ARRAY
__kernel void sized(int n, int *p) {
    // SHARED_ARRAY: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'all' must be a local
    __groupshared int all[n];
    *p = all[*p];
}
#endif

#ifdef TREE
__kernel void tree(int *p) {
    int t = ls_local_id(0);
    for (int step = 128; step; step /= 2)
        if (t < step) {
            p[t] += p[t + step];
            // TREE: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: only some of a group's work-items
            ls_barrier();
        }
    if (t == 0) p[256] = p[0];
}
#endif

#ifdef TWO_BARRIERS
// TWO_BARRIERS: error: only some of a group's work-items
__kernel void two(int *p) {
    if (ls_global_id(0) % 2) {
        ls_barrier();
        p[0] = 1;
    } else {
        p[1] = 1;
        ls_barrier();
    }
}
#endif

#ifdef LEAVES_LOOP
// LEAVES_LOOP: error: only some of a group's work-items
__kernel void leaves(int *p) {
    for (int k = ls_local_id(0); k < 100; k += 64) ls_barrier();
    p[ls_local_id(0)] = 1;
}
#endif

#ifdef OLD_GPU
// OLD_GPU: error: cannot compile for gpu=sm_52; the choices are sm_70, {{.*}} sm_90, {{.*}} gfx942
__kernel void any(void) {}
#endif

#ifdef FORMAT
#include <stdio.h>
// FORMAT: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: on an AMD GPU, printf needs a constant format
__kernel void say(const char *format, const char *word) { printf(format, word); }
#endif

#ifdef CONVERSIONS
#include <stdio.h>
__kernel void say(int n, const char *word) {
    // CONVERSIONS: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: on an NVIDIA GPU, printf cannot take '%.*s'
    printf("%d%% %.*s\n", n, n, word);
    // CONVERSIONS: refusals.c:[[@LINE+1]]:{{[0-9]+}}: error: on an NVIDIA GPU, printf cannot take '%'d'
    printf("%'d\n", n);
}
#endif

#ifdef ACCEPTED
__kernel void accepted(int n, int *p) {
    int i = ls_global_id(0), t = ls_local_id(0);
    if (i < n) ls_barrier();
    if (i < 1024) ls_barrier();
    p[i] = 1;
    if (t >= 8) {
        p[i] = 2;
        return;
    }
    if (t < 16) ls_barrier();
    p[i] = 3;
    if (t & 1) ls_barrier();
}
#endif

/* check=on stops at each kind of forbidden dependence, and names both places and both iterations.
 * A program that only uses foreach still needs no library. */
// RUN: %compile -O2 %option-check=on %isa=%best_isa %s -o %t
// RUN: sh -c 'for f in $("$0"); do echo "== $f"; not --crash "$0" $f 2>&1 || exit; done' %t > %t.out
// RUN: FileCheck %s < %t.out
// RUN: %plain -O0 -fplugin=%build/lib/lockstep.so %option-check=on %isa=sse2,%best_isa -fPIC \
// RUN:   -shared -Wl,--no-undefined %s -o %t.so
#include <lockstep.h>
#include <stdio.h>
#include <string.h>

enum { N = 100 };
static int data[N * N], key[N], other[N];

// CHECK-LABEL: == reads_through_index
static void reads_through_index(int *a) {
    // CHECK-NEXT: dependences.c:[[@LINE+5]]:{{[0-9]+}}: error: iteration 70 reads memory that iteration 12 writes
    // CHECK-NEXT: dependences.c:[[@LINE+5]]:{{[0-9]+}}: note: iteration 12 writes it here
    // CHECK-NEXT: dependences.c:[[@LINE+2]]:{{[0-9]+}}: note: the iterations of this foreach must be
    key[70] = 12;
    foreach (i, 0, N) {
        int x = a[key[i]];
        a[i] = x + 1;
    }
}

static __attribute__((noinline)) void add_one(long n, const int *in, int *out) {
    foreach (i, -5, n) out[i] = in[i] + 1;
}

// CHECK-LABEL: == pointers_overlap
// CHECK-NEXT: error: iteration -2 writes memory that iteration -5 reads
static void pointers_overlap(int *a) { add_one(N, a + 13, a + 10); }

// CHECK-LABEL: == two_stores
// CHECK-NEXT: error: iteration 41 writes memory that iteration 40 writes
static void two_stores(int *a) {
    other[40] = 41;
    foreach (i, 0, N) {
        a[key[i]] = i;
        a[other[i]] = -i;
    }
}

// CHECK-LABEL: == updates_that_do_not_commute
// CHECK-NEXT: error: iteration 9 writes memory that iteration 3 writes
static void updates_that_do_not_commute(int *a) {
    other[9] = 3;
    foreach (i, 0, N) {
        a[key[i]] += i;
        a[other[i]] *= 3;
    }
}

// CHECK-LABEL: == one_byte_of_a_word
// CHECK-NEXT: error: iteration 8 reads memory that iteration 2 writes
static void one_byte_of_a_word(int *a) {
    key[8] = 2;
    foreach (i, 0, N) a[i] = ((unsigned char *)a)[4 * key[i] + 3];
}

// CHECK-LABEL: == in_a_rectangle
// CHECK-NEXT: error: iteration (4, 7) reads memory that iteration (3, 7) writes
static void in_a_rectangle(int *a) {
    key[4] = 3;
    foreach_2d (y, 2, 9, x, 7, 20) a[y * N + x] = a[key[y] * N + key[x]] + 1;
}

// CHECK-LABEL: == rows_under_threads
// CHECK-NEXT: error: iteration (4, 7) reads memory that iteration (3, 7) writes
static void rows_under_threads(int *a) {
    key[4] = 3;
    parallel_foreach_2d (y, 2, 9, x, 7, 20) a[y * N + x] = a[key[y] * N + x] + 1;
}

static void put(int *a, int i, int value) { a[i] = value; }
static int sum_down(const int *a, int i, int depth) {
    return depth ? sum_down(a, i, depth - 1) * 3 + sum_down(a, i, 0) : a[key[i]];
}

// CHECK-LABEL: == through_callees
static void through_callees(int *a) {
    // CHECK-NEXT: dependences.c:[[@LINE-5]]:{{.*}} error: iteration 6 reads memory that iteration 5 writes
    // CHECK: dependences.c:[[@LINE-8]]:{{.*}} note: iteration 5 writes it here
    // CHECK-NEXT: dependences.c:[[@LINE+2]]:{{.*}} note: called from here
    key[6] = 5;
    foreach (i, 0, N) put(a, i, sum_down(a, i, i % 3));
}

static void put_down(int *place, int value, int depth) {
    if (depth) put_down(place, value + 1, depth - 1);
    if (depth > 5) put_down(place, value, 0);
    if (!depth) *place = value;
}

// CHECK-LABEL: == two_calls_of_one_callee
// CHECK-NEXT: error: iteration 21 writes memory that iteration 20 writes
// CHECK-NEXT: dependences.c:[[@LINE+6]]:{{.*}} note: called from here
// CHECK-NEXT: note: iteration 20 writes it here
// CHECK-NEXT: dependences.c:[[@LINE+5]]:{{.*}} note: called from here
static void two_calls_of_one_callee(int *a) {
    other[20] = 21;
    foreach (i, 0, N) {
        put_down(&a[key[i]], i, 1);
        put_down(&a[other[i]], i, 1);
    }
}

// CHECK-LABEL: == running_sum_with_lanes
// CHECK-NEXT: error: iteration 2 writes memory that iteration 1 reads
static void running_sum_with_lanes(int *a) {
    int at = 0;
    other[2] = 2;
    foreach (i, 0, N) {
        key[i] = ls_rotate(a[at], 1);
        a[other[i] == 2 ? 2 : 1000 + i] = i;
        at += 2;
    }
}

// CHECK-LABEL: == copies
// CHECK-NEXT: error: iteration 1 reads memory that iteration 0 writes
static void copies(int *a) {
    foreach (i, 0, 9) memcpy(a + 200 * (i + 1), a + 200 * i, (190 + key[i]) * sizeof *a);
}

// CHECK-LABEL: == scratch_on_the_heap
// CHECK-NEXT: error: iteration 1 writes memory that iteration 0 reads
static void scratch_on_the_heap(int *a) {
    foreach (i, 0, N) {
        for (int k = 0; k < key[20]; k++) a[k] = i + k;
        other[i] = a[i % 20];
    }
}

// CHECK-LABEL: == outer_array_read_first
// CHECK-NEXT: error: iteration 30 reads memory that iteration 29 writes
static void outer_array_read_first(int *a) {
    int local[N] = {0};
    key[30] = 29;
    foreach (i, 0, N) local[i] = local[key[i]] + i;
    a[0] = local[key[50]];
}

// CHECK-LABEL: == beside_a_running_sum
// CHECK-NEXT: error: iteration 2 writes memory that iteration 1 reads
static void beside_a_running_sum(int *a) {
    int count = 0;
    foreach (i, 0, N)
        if (key[i] % 2 == 0)
            a[count++] = 7;
        else
            other[i] = a[i];
}

// CHECK-LABEL: == with_lanes
// CHECK-NEXT: error: iteration {{32 writes memory that iteration 33 reads|33 reads memory that iteration 32 writes}}
static void with_lanes(int *a) {
    key[33] = 32;
    foreach (i, 0, N) a[i] = ls_rotate(sum_down(a, i, i % 2), 1);
}

// CHECK-LABEL: == under_threads
// CHECK-NEXT: error: iteration 99 reads memory that iteration 0 writes
// CHECK: note: the iterations of this parallel_foreach
static void under_threads(int *a) {
    key[99] = 0;
    parallel_foreach (i, 0, N) a[i] = a[key[i]] + 1;
}

// CHECK-LABEL: == between_outer_iterations
// CHECK-NEXT: error: iteration 60 reads memory that iteration 2 writes
// CHECK: note: the iterations of this parallel_foreach
static void between_outer_iterations(int *a) {
    key[60] = 2;
    parallel_foreach (y, 0, N) {
        const int *from = a + other[y] % N * N;
        if (y == 60) from = a + key[y] * N;
        foreach (x, 0, N) a[y * N + x] = from[x] + 1;
    }
}

// CHECK-LABEL: == between_inner_iterations
// CHECK-NEXT: error: iteration 15 reads memory that iteration 14 writes
// CHECK: note: the iterations of this foreach
static void between_inner_iterations(int *a) {
    key[15] = 14;
    parallel_foreach (y, 0, N)
        foreach (x, 0, N) a[y * N + x] = a[y * N + key[x]] + 1;
}

#define FAULT(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(int *a);
} faults[] = {FAULT(reads_through_index),
              FAULT(pointers_overlap),
              FAULT(two_stores),
              FAULT(updates_that_do_not_commute),
              FAULT(one_byte_of_a_word),
              FAULT(in_a_rectangle),
              FAULT(rows_under_threads),
              FAULT(through_callees),
              FAULT(two_calls_of_one_callee),
              FAULT(running_sum_with_lanes),
              FAULT(copies),
              FAULT(scratch_on_the_heap),
              FAULT(outer_array_read_first),
              FAULT(beside_a_running_sum),
              FAULT(with_lanes),
              FAULT(under_threads),
              FAULT(between_outer_iterations),
              FAULT(between_inner_iterations)};

int main(int count, char **arguments) {
    for (int i = 0; i < N; i++) key[i] = i, other[i] = N + i;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (count == 1)
            puts(faults[i].name);
        else if (strcmp(arguments[1], faults[i].name) == 0)
            faults[i].run(data);
    }
    return 0;
}

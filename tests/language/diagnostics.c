/* Each error has its place, the variable's name, and notes. Both compilers give the same. */
// RUN: not %compile -O2 %isa=sse2 -c %s -o %t.o 2>&1 | grep -E 'error: |note: ' \
// RUN:   | FileCheck %s --implicit-check-not=error:
// RUN: not %compile -O0 -g %isa=avx2,sse2 -c %s -o %t.o 2>&1 | grep -E 'error: |note: ' \
// RUN:   | FileCheck %s --implicit-check-not=error:
#include <lockstep.h>

void varying_into_uniform(int n, const int *in, int *out) {
    foreach (i, 0, n) {
        int key = in[i];
        // CHECK: c:[[#@LINE+2]]:{{[0-9]+}}: error: 'bucket' is __uniform, but is given a value that
        // CHECK: c:[[#@LINE-2]]:{{[0-9]+}}: note: this reads from an address that differs
        __uniform int bucket = key / 4;
        out[i] = bucket;
    }
}

__spmd int uniform_under_divergence(void) {
    __uniform int seen = 0;
    if (ls_lane() > 2)
        // CHECK: c:[[#@LINE+3]]:{{[0-9]+}}: error: 'seen' is __uniform, but only some of the lanes
        // CHECK: c:[[#@LINE-2]]:{{[0-9]+}}: note: the lanes may go different ways here
        // CHECK: c:[[#@LINE-3]]:{{[0-9]+}}: note: the result of 'ls_lane' differs
        seen = 1;
    return seen;
}

void uniform_after_a_break(int n, const int *in, int *out) {
    foreach (i, 0, n) {
        __uniform int steps = 0;
        for (int k = 0; k < 9; k++) {
            if (k > in[i]) break;
            // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'steps' is __uniform, but only some of
            steps++;
        }
        out[i] = steps;
    }
}

// CHECK: c:[[#@LINE+2]]:{{[0-9]+}}: error: 'stride' is __uniform, but is given a value that
// CHECK: c:[[#@LINE+3]]:{{[0-9]+}}: note: called from here
static int at(const int *in, __uniform int stride) { return in[stride]; }
void varying_argument(int n, const int *in, int *out) {
    foreach (i, 0, n) out[i] = at(in, i);
}

// CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'varying_result' returns a value that differs
__spmd int varying_result(void) { return ls_lane(); }

// CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: the gang size of 'odd_gang' must be a power of two
__spmd_gang(12) void odd_gang(void) {}

void previous_value(int n, const int *in, int *out) {
    int previous = 0;
    foreach (i, 0, n) {
        // CHECK: c:[[#@LINE+2]]:{{[0-9]+}}: error: 'previous' carries a value from one iteration
        // CHECK: c:[[#@LINE-2]]:{{[0-9]+}}: note: assign it before it is read in each iteration
        out[i] = in[i] - previous;
        previous = in[i];
    }
}

unsigned hash(int n, const int *in) {
    unsigned state = 1;
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'state' carries a value
    foreach (i, 0, n) state = state * 31 + in[i];
    return state;
}

void running_maximum(int n, const int *in, int *out) {
    int best = 0;
    foreach (i, 0, n) {
        // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'best' carries a value
        out[i] = best = in[i] > best ? in[i] : best;
    }
}

int count_of_records(int n, const int *in) {
    int record = 0, count = 0;
    foreach (i, 0, n)
        // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'record' carries a value
        if (in[i] > record) record = in[i], count++;
    return count;
}

void running_float(int n, const float *in, float *out) {
    float sum = 0;
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'sum' carries a value
    foreach (i, 0, n) out[i] = sum += in[i];
}

int step_that_depends_on_the_sum(int n, const int *in, int *out) {
    int kept = 0;
    foreach (i, 0, n)
        // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'kept' carries a value
        if (in[i] && kept < 10) out[kept++] = i;
    return kept;
}

void member_of_a_struct(int n, float *out) {
    struct {
        float position, speed;
    } ball = {0, 1};
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'ball' carries a value
    foreach (i, 0, n) out[i] = ball.speed *= 0.5f;
}

void parameter(int n, unsigned seed, unsigned *out) {
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'seed' carries a value
    foreach (i, 0, n) out[i] = seed = seed * 69069 + 1;
}

int accumulated_vote(int n, const int *in) {
    int steps = 0;
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: each lane would accumulate {{.*}} into 'steps'
    foreach (i, 0, n) steps += ls_any(in[i]);
    return steps;
}

void recurrence(int n, int *a) {
    foreach (i, 2, n) {
        int earlier = a[i - 2];
        // CHECK: c:[[#@LINE+2]]:{{[0-9]+}}: error: this writes memory that an iteration 2 away reads
        // CHECK: c:[[#@LINE-2]]:{{[0-9]+}}: note: the other access is here
        a[i] = earlier + 1;
    }
}

int running_sum_under_threads(int n, const int *in, int *out) {
    int count = 0;
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: 'count' is a running sum, which needs its iterations
    parallel_foreach (i, 0, n)
        if (in[i]) out[count++] = i;
    return count;
}

void order_under_threads(int n, const int *key, int *ends, int *out) {
    // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: threads would use this memory in no set order
    parallel_foreach (i, 0, n) out[ends[key[i]]++] = i;
}

void scratch_around_a_vote(int n, int length, const int *in, int *out) {
    int scratch[length];
    foreach (i, 0, n) {
        for (int k = 0; k < length; k++) scratch[k] = in[i + k];
        // CHECK: c:[[#@LINE+1]]:{{[0-9]+}}: error: lanes may share this memory, and a lane built-in
        if (ls_any(in[i] > 0)) out[i] = scratch[in[i]];
    }
}

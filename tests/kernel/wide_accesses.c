/* Which accesses a bundle merges. random_images.test checks the answers of such kernels.
 * RUN: %compile -O2 %isa=sse2 %option-dump=%t -c %s -o %t.o
 * RUN: FileCheck %s --input-file=%t/wide_accesses.ptx
 * RUN: %assemble_ptx %t/wide_accesses.ptx
 */
#include <assert.h>
#include <lockstep.h>
#include <stddef.h>

static int clamp(int x, int last) { return x < 0 ? 0 : x > last ? last : x; }

// Four rows of a bundle read six of the image. Rows of other lengths have an entry too.
// CHECK-LABEL: .entry clamped_{{.*}}_bundled(
// CHECK-COUNT-6: ld.global.v4
// CHECK-NOT: ld.global.v4
// CHECK: vote.sync.ballot
// CHECK-LABEL: .entry clamped_{{.*}}_bundled2(
// CHECK-NOT: .v4
__kernel void clamped(int w, int h, const float *in, float *out) {
    int x = ls_global_id(0), y = ls_global_id(1);
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in[clamp(y + dy, h - 1) * w + clamp(x + dx, w - 1)];
    out[y * w + x] = sum;
}

// CHECK-LABEL: .entry wrapped_{{.*}}_bundled(
// CHECK-NOT: rem.
// CHECK: st.global.v4
__kernel void wrapped(int n, const int *in, int *out) {
    int i = ls_global_id(0);
    assert(i < n);
    out[i] = in[(i + n - 4) % n] + in[(i + 4) % n];
}

// CHECK-LABEL: .entry unsigned_rows_{{.*}}_bundled(
// CHECK: ld.global.v4
// CHECK: st.global.v4
__kernel void unsigned_rows(unsigned w, const char *in, char *out) {
    unsigned x = ls_global_id(0), y = ls_global_id(1);
    if (x < w) out[y * w + x] = (char)~in[y * w + x];
}

// CHECK-LABEL: .entry long_index_{{.*}}_bundled(
// CHECK: ld.global.v2.b64
__kernel void long_index(size_t n, double *x) {
    size_t i = (size_t)ls_group_id(0) * ls_local_size(0) + ls_local_id(0);
    if (i < n) x[i] *= 2;
}

// CHECK-LABEL: .entry striding_{{.*}}_bundled(
// CHECK: ld.global.v4
// CHECK: st.global.v4
__kernel void striding(size_t n, const char *in, char *out) {
    for (unsigned i = ls_global_id(0); i < n; i += ls_global_size(0)) out[i] = (char)~in[i];
}

// CHECK-LABEL: .entry channels_{{.*}}_bundled(
// CHECK-COUNT-3: ld.global.v4
// CHECK-COUNT-3: st.global.v4
__kernel void channels(const float *in, float *out) {
    int i = ls_global_id(0);
    for (int c = 0; c < 3; c++) out[3 * i + c] = in[3 * i + c] + 1;
}

// CHECK-LABEL: .entry turned_{{.*}}_bundled(
// CHECK-COUNT-4: ld.global.v4
// CHECK-COUNT-4: st.global.v4
__kernel void turned(int n, const float *in, float *out) {
    out[ls_global_id(0) * n + ls_global_id(1)] = in[ls_global_id(1) * n + ls_global_id(0)];
}

// CHECK-LABEL: .entry own_row_{{.*}}_bundled(
// CHECK-COUNT-4: ld.global.v4
__kernel void own_row(int n, const float *in, float *out) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[ls_global_id(0) * n + k];
    out[ls_global_id(0)] = sum;
}

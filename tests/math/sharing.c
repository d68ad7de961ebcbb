/* Once inlined, calls share work: sine and cosine their reduction, and powers of one base its
 * logarithm, which holds the only division.
 * RUN: %compile -O2 -S %s -o - %isa=avx2 | FileCheck %s
 * REQUIRES: sse2
 */
#include <lockstep.h>
#include <math.h>

// CHECK: vdivps
// CHECK-NOT: vdivps
__spmd_gang(8) void powers(const float *base, float *out) {
    float x = base[ls_lane()];
    out[ls_lane()] = powf(x, out[8]) + powf(x, out[9]);
}

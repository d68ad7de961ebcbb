/* The facts that make GCC's code as fast as Clang's survive GIMPLE.
 * REQUIRES: gcc
 * DEFINE: %{check} = %isa=sse2 %option-dump=%t -c %s -o %t.o && \
 * DEFINE:   FileCheck %s --input-file=%t/gcc_ir.00.input.ll
 * RUN: %compile -O2 %{check} --check-prefixes=CHECK,DEFAULT
 * RUN: %compile -O2 -fwrapv -fno-strict-aliasing -ffp-contract=off %{check} --check-prefix=STRICT \
 * RUN:   --implicit-check-not=nsw --implicit-check-not=tbaa --implicit-check-not=contract
 * RUN: %compile -O2 -ffast-math %{check} --check-prefix=FAST
 */
#include <lockstep.h>

// CHECK-LABEL: define {{.*}}@neighbour{{.*}}(ptr noalias
// CHECK: mul nsw i32
// CHECK: sext i32
// CHECK: getelementptr inbounds float
// DEFAULT: load float, {{.*}}!tbaa
// DEFAULT: fmul contract float
// STRICT: fmul float
// FAST: fmul fast float
__spmd float neighbour(const float *restrict p, int y, int width) { return p[y * width - 1] * 3; }

struct flags {
    unsigned low : 4, high : 12;
    char beside;
};

// CHECK-LABEL: define {{.*}}@set_high
// CHECK-NOT: store i32 {{.*}}align 4
// CHECK: store i16
__spmd void set_high(struct flags *flags) { flags->high = 1; }

// CHECK-LABEL: define {{.*}}@count
// CHECK: atomicrmw add ptr {{.*}} monotonic, align 4
__spmd void count(int *counter) { __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

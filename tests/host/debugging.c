/* Under -g, a debugger stops on a line of SPMD code and unwinds, and an address has its line.
 * DEFINE: %{debug} = gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'break debugging.c:21' \
 * DEFINE:   -ex run -ex backtrace %t 2>&1 | FileCheck %s
 * RUN: %compile -O2 -g %s -o %t && %{debug}
 * RUN: %compile -O0 -g3 -gdwarf-4 -pipe %isa=sse2 %s -o %t && %{debug}
 * CHECK: #0 {{.*}} at {{.*}}debugging.c:21
 * CHECK: main {{.*}} at {{.*}}debugging.c:{{[0-9]+}}
 *
 * This is how perf finds lines. Inlined code keeps its own.
 * RUN: objdump -d --no-show-raw-insn %t | grep -m1 divps | cut -d: -f1 | tr -d ' ' > %t.address
 * RUN: addr2line -e %t < %t.address | FileCheck %s --check-prefix=ADDRESS
 * ADDRESS: debugging.c:16
 */
#include <lockstep.h>

static float ratio(float a, float b) { return a / b; }

__spmd void divide(int n, float *x, const float *y) {
    foreach (i, 0, n) {
        float quotient = ratio(x[i], y[i]);
        x[i] = quotient + 1;
    }
}

int main(void) {
    float x[1001] = {6}, y[1001] = {2};
    divide(1001, x, y);
    return x[0] != 4;
}

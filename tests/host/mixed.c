/* C++ and assembly files share their flags with the C files of a project.
 * RUN: %compile -O2 %isa=sse2 -c %s -o %t.o
 * RUN: %compile -O2 -Wall -Wextra -Wpedantic -Werror -fno-exceptions -x c++ -c %s -o %t.cxx.o
 * RUN: %compile %t.o %t.cxx.o -o %t && %t | FileCheck %s
 * CHECK: 4950 7 6
 *
 * RUN: not %compile -DLOOP -x c++ -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
 * RUN: not %compile -DKERNEL -x c++ -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
 * REFUSED: Lockstep compiles only C: move this SPMD code to a C file
 *
 * RUN: echo 'template <class T> T f(T x) { return x; } int g(int x) { return f(x); }' > %t.cpp
 * RUN: echo 'f: ret' > %t.S
 * RUN: %cc -O2 -c %t.cpp -o %t.plain.o && %compile -O2 -c %t.cpp -o %t.o && cmp %t.o %t.plain.o
 * RUN: %cc -c %t.S -o %t.plain.o && %compile -Werror -c %t.S -o %t.o && cmp %t.o %t.plain.o
 * RUN: cp %t.S %t.s && %compile -Werror -c %t.s -o %t.o && cmp %t.o %t.plain.o
 */
#include <lockstep.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
__spmd int sum_below(__uniform int n);
__kernel void number(int *out);
#ifdef __cplusplus
}
#endif

#if !defined(__cplusplus) || defined(LOOP)
__spmd int sum_below(int n) {
    int sum = 0;
    foreach (i, 0, n) sum += i;
    return sum;
}
#endif

#if !defined(__cplusplus) || defined(KERNEL)
__kernel void number(int *out) { out[ls_global_id(0)] = ls_global_id(0); }
#endif

#ifdef __cplusplus
int main() {
    int out[8] = {}, total = 0;
    ls_device *device = ls_device_open("cpu");
    if (ls_launch(device, ls_grid1(8, 4), number(out)) != LS_OK || ls_wait(device) != LS_OK)
        return 1;
    ls_device_close(device);
    ls_tasks group = LS_TASKS_INIT;
    ls_spawn(
        &group, 4, [](void *sum, int i, int) { ls_atomic_add(static_cast<int *>(sum), i); },
        &total);
    ls_sync(&group);
    printf("%d %d %d\n", sum_below(100), out[7], total);
}
#endif

/* Built without the plugin, a launch is a loop, and says so where that is not enough. Such a file,
 * or one in C++, can still launch a kernel that was built with it.
 * RUN: %compile -O2 %isa=sse2 -DDEFINE_KERNEL -c %s -o %t.o
 * RUN: %plain -std=c11 -Wall -Wextra -Wpedantic -Werror -c %s -o %t.main.o
 * RUN: %compile %t.main.o %t.o -o %t && %t
 * RUN: %plain -x c++ -Wall -Werror -fno-exceptions -c %s -o %t.main.o
 * RUN: %compile %t.main.o %t.o -o %t && %t
 * RUN: not --crash %t plain 2>&1 | grep "a kernel was called outside ls_launch"
 * RUN: not --crash %t compiled 2>&1 | grep "the kernel 'compiled' was called outside ls_launch"
 * RUN: not --crash %t helper 2>&1 | grep "'helper' uses what only a kernel has"
 */
#include "../runtime/expect.h"

#ifdef __cplusplus
extern "C" {
#endif
__kernel void compiled(int *out);
int helper(void);
#ifdef __cplusplus
}
#endif

#ifdef DEFINE_KERNEL

int helper(void) { return ls_local_id(0); }

__kernel void compiled(int *out) {
    int before = out[ls_global_id(0) ^ 1];
    ls_barrier();
    out[ls_global_id(0)] = before + helper();
}

#else

__kernel void plain(int *out) {
    int *shared = (int *)ls_dynamic_shared();
    *shared = 100 * ls_group_id(1) + 10 * ls_local_id(0) + ls_group_count(0) + ls_local_id(3);
    out[ls_global_id(1) * ls_global_size(0) + ls_global_id(0)] += *shared;
}

__kernel void waits(int *runs) {
    __groupshared int seen;
    ls_barrier();
    *runs = ++seen;
}

__kernel void votes(int *out) { *out = ls_any(1); }

int main(int count, char **words) {
    int out[12] = {0};
    if (count > 1)
        *words[1] == 'p' ? plain(out) : *words[1] == 'c' ? compiled(out) : (void)helper();
    ls_device *device = ls_device_open(NULL);
    ls_grid grid = ls_grid2(5, 2, 2, 1);
    grid.shared_bytes = sizeof(int);
    EXPECT_OK(ls_launch(device, grid, plain(out)));
    for (int i = 0; i < 12; i++) EXPECT_AT(i, out[i], i / 6 * 100 + i % 2 * 10 + 3);
    EXPECT_OK(ls_launch(device, ls_grid1(4, 4), compiled(out)));
    EXPECT(out[0] == 13 && out[3] == 6);

    EXPECT_OK(ls_launch(device, ls_grid1(0, 4), plain(NULL)));
    EXPECT_FAILS(ls_launch(device, ls_grid1(1, 2000), plain(NULL)), LS_ERROR_LIMIT, "too large");
    EXPECT_FAILS(ls_launch(device, ls_grid1(4, 4), waits(out)), LS_ERROR_KERNEL,
                 "ls_barrier needs the Lockstep plugin");
    EXPECT(out[0] == 1);
    EXPECT_FAILS(ls_launch(device, ls_grid1(4, 4), votes(out)), LS_ERROR_KERNEL,
                 "lanes needs the Lockstep plugin");
    EXPECT(ls_any(1) == 1);
    return ls_device_close(device);
}

#endif

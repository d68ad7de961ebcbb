/* Which launches may start before the one before has ended. The stand-in driver aborts if such a
 * kernel could read before it has waited. Its first GPU is an sm_75, and its second an sm_90.
 * RUN: mkdir -p %t.d
 * DEFINE: %{driver} = %cc -O1 -fPIC -shared -I%build/include %S/fake_cuda.c -Wl,-soname,libcuda.so.1 -o %t.d/libcuda.so.1
 * DEFINE: %{build} = %compile -O2 %isa=sse2 %s %t.d/libcuda.so.1 -Wl,-rpath,%t.d -o %t
 * RUN: %{driver} && %{build} && %t
 * RUN: %{build} %option-gpu=sm_75,sm_90 && %t
 * RUN: %{driver} -DOLD_DRIVER && %t old
 */
#include "expect.h"
#include "fake_cuda.h"

__kernel void copy(const int *from, int *to) { to[ls_global_id(0)] = from[ls_global_id(0)]; }

__kernel void copy_apart(const int *restrict from, int *to) {
    to[ls_global_id(0)] = from[ls_global_id(0)];
}

int main(int count, char **arguments) {
    static int x[2];
    ls_device *older = ls_device_open("cuda:0"), *newer = ls_device_open("cuda:1");
    EXPECT_OK(ls_launch(older, ls_grid1(1, 1), copy(x, x + 1)));
    EXPECT_OK(ls_launch(newer, ls_grid1(1, 1), copy_apart(x, x + 1)));
    EXPECT(fake.launches == 2 && fake.early_launches == 0);
    EXPECT_OK(ls_launch(newer, ls_grid1(64, 32), copy(x, x + 1)));
    EXPECT(fake.early_launches == (count == 1));
    EXPECT(fake.launch.count[0] == 2 && fake.launch.size[0] == 32);
    return ls_device_close(older) || ls_device_close(newer);
}

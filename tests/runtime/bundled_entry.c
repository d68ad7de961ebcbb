/* Which launches take a kernel's bundled entry, as the stand-in driver sees them.
 * RUN: mkdir -p %t.d
 * RUN: %cc -O1 -fPIC -shared -I%build/include %S/fake_cuda.c -Wl,-soname,libcuda.so.1 -o %t.d/libcuda.so.1
 * RUN: %compile -O2 %isa=sse2 %s %t.d/libcuda.so.1 -Wl,-rpath,%t.d -o %t && %t
 */
#include "expect.h"
#include "fake_cuda.h"

#include <limits.h>
#include <stdbool.h>

__kernel void twice(float *x, char bound) {
    if (ls_global_id(0) < bound) x[ls_global_id(0)] *= 2;
}

static bool is_bundled(ls_grid grid, float *x) {
    ls_device *device = ls_device_open("cuda");
    EXPECT_OK(ls_launch(device, grid, twice(x, 1)));
    EXPECT_OK(ls_device_close(device));
    return strstr(fake.launch.symbol, "_bundled");
}

__kernel void product(int n, float *x) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += x[ls_global_id(1) * n + k] * x[k * n + ls_global_id(0)];
    x[(n + ls_global_id(1)) * n + ls_global_id(0)] = sum;
}

static bool product_takes(const char *entry, int n, float *x) {
    ls_device *device = ls_device_open("cuda");
    EXPECT_OK(ls_launch(device, ls_grid2(n, n, 8, 8), product(n, x)));
    EXPECT_OK(ls_device_close(device));
    return strcmp(strrchr(fake.launch.symbol, '_'), entry) == 0;
}

int main(void) {
    static _Alignas(16) float x[2];
    const ls_grid large = ls_grid1(1001 * 256, 256), small = ls_grid1(1024, 256);
    unsetenv("LOCKSTEP_BUNDLES");
    EXPECT(is_bundled(large, x));
    int counts[2];
    memcpy(counts, fake.launch.arguments + 12, sizeof counts);
    EXPECT(fake.launch.count[0] == 251 && counts[0] == 1001 && counts[1] == 1);

    EXPECT(!is_bundled(large, x + 1) && fake.launch.count[0] == 1001);
    EXPECT(!is_bundled(small, x));
    EXPECT(!is_bundled(ls_grid1(INT_MAX, 1), x));
    fake.largest_group = 128;
    EXPECT(!is_bundled(large, x));
    fake.largest_group = 1024;
    EXPECT(product_takes("_bundled", 2048, x) && product_takes("_bundled1", 256, x));
    EXPECT(product_takes("_bundled2", 2047, x) && product_takes("_kernel1", 32, x));
    setenv("LOCKSTEP_BUNDLES", "always", 1);
    EXPECT(is_bundled(small, x) && !is_bundled(small, x + 1));
    return 0;
}

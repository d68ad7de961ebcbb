/* The HIP device against the stand-in, with real code objects.
 * RUN: mkdir -p %t.d
 * RUN: %cc -O1 -fPIC -shared %S/fake_hip.c -Wl,-soname,libamdhip64.so.6 -o %t.d/libamdhip64.so.6
 * DEFINE: %{build} = %compile -O2 %isa=sse2 %s %t.d/libamdhip64.so.6 -Wl,-rpath,%t.d -o %t
 * RUN: %{build} %option-gpu=gfx942,gfx1100,gfx90a && %t
 * RUN: %{build} %option-gpu=gfx908,gfx1030 -DNDEBUG && %t elsewhere
 * RUN: %{build} %option-gpu=gfx90a -DNDEBUG && %t faultless
 */
#include "fake_hip.h"
#include "gpu_checks.h"

#include <assert.h>
#include <stdbool.h>

struct taps {
    short weights[13];
};

__kernel void mixed(char tag, double scale, struct taps taps, short shift, float *x) {
    int i = ls_global_id(0);
    x[i] = (float)(scale * taps.weights[i % 13] + tag + shift);
}

__kernel void twice(float *x) { x[ls_global_id(0)] *= 2; }

__kernel void doubt(void) { assert(ls_global_id(0) < 5); }

static ls_status launch_any_kernel(ls_device *device, ls_grid grid) {
    return ls_launch(device, grid, doubt());
}

static void check_arguments(ls_device *device) {
    static float x[1];
    const struct taps taps = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}};
    EXPECT_OK(ls_launch(device, ls_grid3(100, 7, 3, 32, 2, 1), mixed('a', 0.1, taps, -3, x)));
    const struct __attribute__((packed)) {
        char tag;
        double scale;
        struct taps taps;
        short shift;
        float *x;
    } passed = {'a', 0.1, taps, -3, x};
    EXPECT(memcmp(fake.launch.arguments, (const char *)&passed, sizeof passed) == 0);
    EXPECT(fake.launch.count[0] == 4 && fake.launch.count[2] == 3 && fake.launch.size[1] == 2);
}

static void check_choice_of_image(ls_device *first, ls_device *second) {
    int current;
    check_arguments(first);
    EXPECT(fake.launch.device == 0 && fake.launch.architecture == ELF_GFX90A && !fake.switches);
    check_arguments(second);
    EXPECT(fake.launch.device == 1 && fake.launch.architecture == ELF_GFX1100);
    EXPECT(hipGetDevice(&current) == 0 && current == 0);
}

static bool is_bundled(void) {
    static _Alignas(16) float x[1];
    ls_device *device = ls_device_open("hip");
    EXPECT_OK(ls_launch(device, ls_grid1(1 << 24, 256), twice(x)));
    EXPECT_OK(ls_device_close(device));
    return strstr(fake.launch.symbol, "_bundled");
}

static void check_failed_assertion(ls_device *device) {
    EXPECT_OK(launch_any_kernel(device, ls_grid1(9, 9)));
    EXPECT(fake_hip_fail_kernel());
    EXPECT_FAILS(ls_wait(device), LS_ERROR_FAULT, "an assertion was false");
    EXPECT_OK(ls_wait(device));
}

static void check_each_failure(void) {
    static const char *const calls[] = {"hipGetDeviceCount",
                                        "hipGetDeviceProperties",
                                        "hipDeviceGetAttribute",
                                        "hipGetDevice",
                                        "hipSetDevice",
                                        "hipDeviceSynchronize",
                                        "hipMalloc",
                                        "hipMemsetD8",
                                        "hipMemcpy",
                                        "hipStreamCreateWithFlags",
                                        "hipStreamSynchronize",
                                        "hipModuleLoadData",
                                        "hipModuleGetGlobal",
                                        "hipModuleGetFunction",
                                        "hipModuleLaunchKernel"};
    check_failures_of("hip:1", "HIP", calls, COUNT(calls));
}

static void check_everything(ls_device *first) {
    expect_default("hip");
    EXPECT_FAILS(ls_device_open("hip:2"), NULL, "sees 2 GPUs");
    ls_device *second = ls_device_open("hip:1");
    check_choice_of_image(first, second);
    check_buffers(second);
    check_failed_assertion(second);
    EXPECT_OK(ls_device_close(second));
    EXPECT(!is_bundled());
    setenv("LOCKSTEP_BUNDLES", "always", 1);
    EXPECT(is_bundled());
    check_each_failure();
    check_threads("hip:1");
}

int main(int count, char **words) {
    unsetenv("LOCKSTEP_DEVICE");
    unsetenv("LOCKSTEP_BUNDLES");
    ls_device *device = ls_device_open("hip");
    if (count == 1) {
        check_everything(device);
    } else if (strcmp(words[1], "elsewhere") == 0) {
        expect_default("cpu");
        EXPECT_FAILS(launch_any_kernel(device, ls_grid1(1, 1)), LS_ERROR_KERNEL,
                     "no code for gfx90a;");
    } else {
        EXPECT(use_everything(device) && !fake_hip_fail_kernel() && hipGetLastError() == 0);
    }
    EXPECT_OK(ls_device_close(device));
    EXPECT(!fake.modules && !fake.buffers && !fake.streams);
    return 0;
}

/* The CUDA device against the stand-in driver. The descriptors are laid out by hand, as version 1
 * was first written: this must pass unchanged with every later runtime.
 * RUN: mkdir -p %t.d
 * RUN: %cc -O1 -fPIC -shared -I%build/include %S/fake_cuda.c -Wl,-soname,libcuda.so.1 -o %t.d/libcuda.so.1
 * RUN: %compile %s %t.d/libcuda.so.1 -Wl,-rpath,%t.d -o %t && %t && %t broken
 */
#include "fake_cuda.h"
#include "gpu_checks.h"

#include <stdint.h>

struct image_v1 {
    uint32_t kind, architecture;
    uint64_t hash, bytes;
    const char *code;
};

struct descriptor_v1 {
    uint32_t version, bytes;
    const char *name;
    void *run_groups;
    uint64_t shared_bytes, saved_bytes, saved_item_bytes;
    const struct image_v1 *const *images;
    const char *gpu_symbol;
    uint64_t argument_bytes;
};

void __lockstep_launch(const struct descriptor_v1 *kernel, const void *arguments);
void __lockstep_announce(const struct image_v1 *image);

#define PTX(target) ".target " target "\n.entry scale_0(.param .u32 n, .param .u64 x) {}"
#define IMAGE(architecture, hash, text) {1, architecture, hash, sizeof text, text}
#define IMAGES(...) ((const struct image_v1 *const[]){__VA_ARGS__, NULL})

static const struct image_v1 for_70 = IMAGE(70, 1, PTX("sm_70")),
                             for_90 = IMAGE(90, 2, PTX("sm_90")), damaged = IMAGE(70, 3, PTX("?")),
                             of_later_kind = {1000, 70, 4, 0, NULL};
static const struct image_v1 *const images[] = {&of_later_kind, &for_70, &for_90, NULL};
static const struct descriptor_v1 scale = {1, 72, "scale", NULL, 0, 0, 0, images, "scale_0", 16};
static const unsigned char ARGUMENTS[16] = "0123456789abcde";

static ls_status launch(ls_device *device, ls_grid grid, const struct descriptor_v1 *kernel) {
    return ls_launch(device, grid, __lockstep_launch(kernel, ARGUMENTS));
}

static ls_status launch_any_kernel(ls_device *device, ls_grid grid) {
    return launch(device, grid, &scale);
}

static void check_choice_of_device(void) {
    expect_default("cpu");
    __lockstep_announce(&of_later_kind);
    __lockstep_announce(&for_90);
    expect_default("cpu");
    __lockstep_announce(&for_70);
    expect_default("cuda");
    setenv("LOCKSTEP_DEVICE", "cuda:1", 1);
    expect_default("cuda:1");
    unsetenv("LOCKSTEP_DEVICE");
    EXPECT_FAILS(ls_device_open("cuda:2"), NULL, "sees 2 GPUs");
}

static void check_launches(ls_device *older, ls_device *newer) {
    EXPECT_OK(launch(older, ls_grid3(100, 7, 3, 32, 2, 1), &scale));
    const int count[3] = {4, 4, 3}, size[3] = {32, 2, 1};
    EXPECT(memcmp(fake.launch.count, count, sizeof count) == 0 &&
           memcmp(fake.launch.size, size, sizeof size) == 0);
    EXPECT(memcmp(fake.launch.arguments, ARGUMENTS, sizeof ARGUMENTS) == 0);
    EXPECT(fake.launch.device == 0 && fake.launch.architecture == 70 && !fake.launch.stream);
    EXPECT_OK(launch(newer, ls_grid1(1000, 0), &scale));
    EXPECT(fake.launch.device == 1 && fake.launch.architecture == 90 && fake.launch.size[0] == 256);

    ls_grid grid = ls_grid1(64, 64);
    grid.stream = ls_stream_open(older);
    grid.shared_bytes = FAKE_SHARED_BYTES;
    EXPECT_OK(launch(older, grid, &scale));
    EXPECT(fake.launch.stream && fake.launch.shared_bytes == FAKE_SHARED_BYTES);
    EXPECT_OK(ls_stream_wait(grid.stream));
    EXPECT_OK(launch(older, ls_grid1(0, 64), &scale));
    EXPECT(fake.loads == 2 && fake.launches == 3);

    EXPECT_FAILS(launch(newer, grid, &scale), LS_ERROR_ARGUMENT, "another device");
    grid.shared_bytes++;
    EXPECT_FAILS(launch(older, grid, &scale), LS_ERROR_LIMIT, "shared memory");
    EXPECT_FAILS(launch(older, ls_grid2(1, 65536, 1, 1), &scale), LS_ERROR_LIMIT, "65535 groups");
    EXPECT_FAILS(launch(older, ls_grid3(1, 1, 65, 1, 1, 65), &scale), LS_ERROR_LIMIT, "is 64");
    EXPECT(fake.launches == 3);
}

static void check_descriptors(ls_device *device) {
    const ls_grid grid = ls_grid1(1, 1);
    struct {
        struct descriptor_v1 known;
        char later[64];
    } longer = {scale, {0}};
    longer.known.bytes = sizeof longer;
    EXPECT_OK(launch(device, grid, &longer.known));
    struct descriptor_v1 kernel = scale;
    kernel.version = 1000;
    EXPECT_FAILS(launch(device, grid, &kernel), LS_ERROR_KERNEL,
                 "'scale' has a descriptor of version 1000");
    kernel = scale;
    kernel.gpu_symbol = "missing";
    EXPECT_FAILS(launch(device, grid, &kernel), LS_ERROR_DEVICE, "cannot find the kernel 'scale'");
    kernel.images = IMAGES(&for_90);
    EXPECT_FAILS(launch(device, grid, &kernel), LS_ERROR_KERNEL, "no code for sm_75");
    kernel.images = IMAGES(&damaged);
    EXPECT_FAILS(launch(device, grid, &kernel), LS_ERROR_DEVICE, "ptxas: bad target");
}

static const char *add_up_groups(const void *arguments, const int32_t box[4][3], void *shared,
                                 void *dynamic_shared, void *saved) {
    enum { SIZE, COUNT, FIRST, END };
    if (box[SIZE][0] != 8 || box[COUNT][0] != 5 || (char *)dynamic_shared - (char *)shared < 300 ||
        (char *)saved - (char *)dynamic_shared < 20)
        return "the box or the memory is wrong";
    for (int group = box[FIRST][0]; group < box[END][0]; group++)
        __atomic_fetch_add(*(int *const *)arguments, 1 << group, __ATOMIC_RELAXED);
    return NULL;
}

/* The form of 80 bytes, with a bundled entry and code for the CPU. */
static void check_whole_descriptor(ls_device *gpu) {
    static const struct image_v1 image =
        IMAGE(70, 5,
              ".target sm_70\n.entry plain(.param .u64 x) {}\n"
              ".entry wide(.param .u64 x, .param .u32 a, .param .u32 b) {}");
    const struct {
        const char *symbol, *clear_bits;
        int32_t groups[2], fewest_threads;
    } bundled = {"wide", "\3\0\0\0\0\0\0", {4, 1}, 384};
    const struct {
        struct descriptor_v1 start;
        const void *bundled;
    } kernel = {{1, 80, "whole", add_up_groups, 300, 0, 0, IMAGES(&image), "plain", 8}, &bundled};
    int groups = 0;
    _Alignas(16) int *argument = &groups;
    EXPECT_OK(
        ls_launch(gpu, ls_grid1(400 * 256, 256), __lockstep_launch(&kernel.start, &argument)));
    EXPECT(strcmp(fake.launch.symbol, "wide") == 0 && fake.launch.count[0] == 100);

    /* The form of 96 bytes has three. The first two want the argument to be null. */
    const __typeof__(bundled) unmet = {"missing", "\377\377\377\377\377\377\377", {2, 1}, 0};
    struct {
        struct descriptor_v1 start;
        const void *bundled[3];
    } longer = {kernel.start, {&unmet, &unmet, &bundled}};
    for (longer.start.bytes = 80; longer.start.bytes <= 96; longer.start.bytes += 16) {
        EXPECT_OK(
            ls_launch(gpu, ls_grid1(400 * 256, 256), __lockstep_launch(&longer.start, &argument)));
        EXPECT(strcmp(fake.launch.symbol, longer.start.bytes == 96 ? "wide" : "plain") == 0);
    }

    ls_device *cpu = ls_device_open("cpu");
    ls_grid grid = ls_grid1(40, 8);
    grid.shared_bytes = 20;
    EXPECT_OK(ls_launch(cpu, grid, __lockstep_launch(&kernel.start, &argument)));
    EXPECT(ls_device_close(cpu) == LS_OK && groups == 31);
}

static void check_context_that_is_current(ls_device *device) {
    cuda_context context;
    EXPECT(!cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxPushCurrent_v2(context));
    int switches = fake.switches;
    EXPECT_OK(launch(device, ls_grid1(1, 1), &scale));
    EXPECT(fake.switches == switches && fake_cuda_context_depth() == 1);
    EXPECT(!cuCtxPopCurrent_v2(&context) && !cuDevicePrimaryCtxRelease_v2(0));
}

static void check_kernel_with_many_registers(void) {
    ls_device *device = ls_device_open("cuda");
    fake.largest_group = 512;
    int loads = fake.loads;
    EXPECT_OK(launch(device, ls_grid1(512, 512), &scale));
    EXPECT(fake.loads == loads + 1);
    for (int i = 0; i < 2; i++) EXPECT_OK(launch(device, ls_grid1(1024, 1024), &scale));
    EXPECT(fake.loads == loads + 2);
    fake.largest_group = 1024;
    EXPECT_OK(ls_device_close(device));
}

static void check_each_failure(void) {
    static const char *const calls[] = {"cuDeviceGetCount",
                                        "cuDeviceGet",
                                        "cuDeviceGetAttribute",
                                        "cuDevicePrimaryCtxRetain",
                                        "cuCtxPushCurrent_v2",
                                        "cuCtxSynchronize",
                                        "cuMemAlloc_v2",
                                        "cuMemsetD8_v2",
                                        "cuMemcpy",
                                        "cuStreamCreate",
                                        "cuStreamSynchronize",
                                        "cuModuleLoadDataEx",
                                        "cuModuleGetFunction",
                                        "cuFuncGetAttribute",
                                        "cuFuncSetAttribute",
                                        "cuLaunchKernel"};
    check_failures_of("cuda", "CUDA", calls, COUNT(calls));
}

static void check_fault(void) {
    ls_device *device = ls_device_open("cuda");
    fake.failing = "cuCtxSynchronize";
    fake.failure = CUDA_ERROR_ILLEGAL_ADDRESS;
    EXPECT_FAILS(ls_wait(device), LS_ERROR_FAULT, "a kernel failed");
    EXPECT(ls_device_close(device) == LS_ERROR_FAULT);
    fake.failing = NULL;
}

static void check_driver_that_does_not_start(void) {
    fake.failing = "cuInit";
    fake.failure = 100;
    EXPECT_FAILS(ls_device_open("cuda"), NULL, "does not start");
    __lockstep_announce(&for_70);
    expect_default("cpu");
}

int main(int count, char **words) {
    unsetenv("LOCKSTEP_DEVICE");
    if (count > 1 && strcmp(words[1], "broken") == 0) {
        check_driver_that_does_not_start();
    } else {
        check_choice_of_device();
        ls_device *older = ls_device_open("cuda:0"), *newer = ls_device_open("cuda:1");
        check_buffers(older);
        check_launches(older, newer);
        check_descriptors(older);
        check_whole_descriptor(older);
        check_context_that_is_current(older);
        EXPECT(ls_device_close(older) == LS_OK && ls_device_close(newer) == LS_OK);
        check_kernel_with_many_registers();
        check_each_failure();
        check_fault();
        check_threads("cuda:1");
    }
    EXPECT(!fake.contexts && !fake.modules && !fake.buffers && !fake.streams);
    EXPECT(fake_cuda_context_depth() == 0);
    puts("ok");
    return 0;
}

/* The CUDA device against the stand-in driver. The descriptors are laid out by hand, as version 1
 * was first written: this must pass unchanged with every later runtime.
 * RUN: mkdir -p %t.d
 * RUN: %cc -O1 -fPIC -shared -I%build/include %S/fake_cuda.c -Wl,-soname,libcuda.so.1 -o %t.d/libcuda.so.1
 * RUN: %compile %s %t.d/libcuda.so.1 -Wl,-rpath,%t.d -o %t && %t && %t broken
 */
#include "expect.h"
#include "fake_cuda.h"

#include <pthread.h>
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

static void expect_default(const char *name) {
    ls_device *device = ls_device_open(NULL);
    EXPECT(device && strcmp(ls_device_name(device), name) == 0);
    EXPECT_OK(ls_device_close(device));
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

static void check_buffers(ls_device *device) {
    char text[8] = "", *buffer = ls_alloc(device, 8), *empty = ls_alloc(device, 0);
    EXPECT(buffer && empty);
    EXPECT_OK(ls_copy(device, buffer, "abcdefg", 8));
    EXPECT_OK(ls_fill(device, buffer + 2, '-', 3));
    int waits = fake_cuda.waits;
    EXPECT_OK(ls_copy(device, text, buffer, 8));
    EXPECT(strcmp(text, "ab---fg") == 0 && fake_cuda.waits > waits);
    EXPECT_FAILS(ls_fill(device, buffer + 2, 0, 7), LS_ERROR_ARGUMENT, "cannot fill 7 bytes");
    EXPECT_FAILS(ls_free(device, buffer + 1), LS_ERROR_ARGUMENT, "cannot free");
    EXPECT_FAILS(ls_alloc(device, FAKE_MEMORY + 1), NULL, "out of memory");
    EXPECT_OK(ls_free(device, buffer));
    EXPECT_OK(ls_free(device, empty));
}

static void check_launches(ls_device *older, ls_device *newer) {
    EXPECT_OK(launch(older, ls_grid3(100, 7, 3, 32, 2, 1), &scale));
    const int count[3] = {4, 4, 3}, size[3] = {32, 2, 1};
    EXPECT(memcmp(fake_cuda.launch.count, count, sizeof count) == 0 &&
           memcmp(fake_cuda.launch.size, size, sizeof size) == 0);
    EXPECT(memcmp(fake_cuda.launch.arguments, ARGUMENTS, sizeof ARGUMENTS) == 0);
    EXPECT(fake_cuda.launch.device == 0 && fake_cuda.launch.architecture == 70 &&
           !fake_cuda.launch.stream);
    EXPECT_OK(launch(newer, ls_grid1(1000, 0), &scale));
    EXPECT(fake_cuda.launch.device == 1 && fake_cuda.launch.architecture == 90 &&
           fake_cuda.launch.size[0] == 256);

    ls_grid grid = ls_grid1(64, 64);
    grid.stream = ls_stream_open(older);
    grid.shared_bytes = FAKE_SHARED_BYTES;
    EXPECT_OK(launch(older, grid, &scale));
    EXPECT(fake_cuda.launch.stream && fake_cuda.launch.shared_bytes == FAKE_SHARED_BYTES);
    EXPECT_OK(ls_stream_wait(grid.stream));
    EXPECT_OK(launch(older, ls_grid1(0, 64), &scale));
    EXPECT(fake_cuda.loads == 2 && fake_cuda.launches == 3);

    EXPECT_FAILS(launch(newer, grid, &scale), LS_ERROR_ARGUMENT, "another device");
    grid.shared_bytes++;
    EXPECT_FAILS(launch(older, grid, &scale), LS_ERROR_LIMIT, "shared memory");
    EXPECT_FAILS(launch(older, ls_grid2(1, 65536, 1, 1), &scale), LS_ERROR_LIMIT, "65535 groups");
    EXPECT_FAILS(launch(older, ls_grid3(1, 1, 65, 1, 1, 65), &scale), LS_ERROR_LIMIT, "is 64");
    EXPECT(fake_cuda.launches == 3);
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

static void check_kernel_with_many_registers(void) {
    ls_device *device = ls_device_open("cuda");
    fake_cuda.largest_group = 512;
    int loads = fake_cuda.loads;
    EXPECT_OK(launch(device, ls_grid1(512, 512), &scale));
    EXPECT(fake_cuda.loads == loads + 1);
    for (int i = 0; i < 2; i++) EXPECT_OK(launch(device, ls_grid1(1024, 1024), &scale));
    EXPECT(fake_cuda.loads == loads + 2);
    fake_cuda.largest_group = 1024;
    EXPECT_OK(ls_device_close(device));
}

/* Returns whether every call succeeded. */
static int use_everything(ls_device *device) {
    char byte, *buffer = ls_alloc(device, 1);
    ls_grid grid = ls_grid1(1, 1);
    grid.stream = ls_stream_open(device);
    grid.shared_bytes = FAKE_SHARED_BYTES;
    int works = buffer && grid.stream && !ls_fill(device, buffer, 0, 1) &&
                !launch(device, grid, &scale) && !ls_stream_wait(grid.stream) &&
                !ls_copy(device, &byte, buffer, 1);
    if (fake_cuda.failing) fake_cuda.failing = NULL;
    return !ls_free(device, buffer) && !ls_stream_close(grid.stream) && works;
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
    for (int i = 0; i < COUNT(calls); i++) {
        fake_cuda.failing = calls[i];
        fake_cuda.failure = 990 + i;
        ls_device *device = ls_device_open("cuda");
        EXPECT(!device || !use_everything(device));
        char number[32];
        snprintf(number, sizeof number, "(CUDA error %d)", 990 + i);
        EXPECT_MESSAGE(number);
        EXPECT(!device || use_everything(device));
        EXPECT_OK(ls_device_close(device));
    }
}

static void check_fault(void) {
    ls_device *device = ls_device_open("cuda");
    fake_cuda.failing = "cuCtxSynchronize";
    fake_cuda.failure = CUDA_ERROR_ILLEGAL_ADDRESS;
    EXPECT_FAILS(ls_wait(device), LS_ERROR_FAULT, "a kernel failed");
    EXPECT(ls_device_close(device) == LS_ERROR_FAULT);
    fake_cuda.failing = NULL;
}

static void *use_from_thread(void *device) {
    EXPECT(strcmp(ls_last_error(), "no error") == 0);
    for (int i = 0; i < 100; i++) EXPECT(use_everything(device));
    return NULL;
}

static void check_threads(void) {
    ls_device *device = ls_device_open("cuda:1");
    int loads = fake_cuda.loads;
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, use_from_thread, device);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    EXPECT(fake_cuda.loads == loads + 1);
    EXPECT_OK(ls_device_close(device));
}

static void check_driver_that_does_not_start(void) {
    fake_cuda.failing = "cuInit";
    fake_cuda.failure = 100;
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
        EXPECT(ls_device_close(older) == LS_OK && ls_device_close(newer) == LS_OK);
        check_kernel_with_many_registers();
        check_each_failure();
        check_fault();
        check_threads();
    }
    EXPECT(!fake_cuda.contexts && !fake_cuda.modules && !fake_cuda.buffers && !fake_cuda.streams);
    EXPECT(fake_cuda_context_depth() == 0);
    puts("ok");
    return 0;
}

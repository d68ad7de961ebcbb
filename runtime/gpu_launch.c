/* Picks a kernel's plain or bundled entry, and starts it. */
#include "gpu.h"

#include <limits.h>
#include <string.h>

static bool are_bits_clear(const unsigned char *bytes, const unsigned char *bits, size_t count) {
    uint64_t set = 0, word, mask;
    size_t i = 0;
    for (; i + sizeof word <= count; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        memcpy(&mask, bits + i, sizeof mask);
        set |= word & mask;
    }
    for (; i < count; i++) set |= bytes[i] & bits[i];
    return !set;
}

static double threads_of(const struct checked_grid *grid) {
    return (double)grid->count[0] * grid->count[1] * grid->count[2] * group_size_of(grid);
}

/* Whether the bundled entry can run this launch, and should. If so, `fewer` is its grid. */
static bool suits_bundles(const struct gpu *gpu, const struct kernel_descriptor *kernel,
                          const struct bundled_entry *entry, const struct checked_grid *grid,
                          const void *arguments, struct checked_grid *fewer) {
    /* A bundle at the edge runs its members in turn, so there must be few of those. */
    enum { FEWEST_WITH_EDGE = 8 };
    bool is_forced = gpu->bundles == ALWAYS_BUNDLES;
    double fewest_threads =
        is_forced ? 0 : (double)entry->fewest_threads * gpu->handle.multiprocessors;
    /* The cost of a launch shows most on a small grid, so that leaves first. */
    if (threads_of(grid) < fewest_threads) return false;
    *fewer = *grid;
    for (int d = 0; d < 2; d++) {
        int count = fewer->count[d] = (grid->count[d] - 1) / entry->groups[d] + 1;
        long long covered = (long long)count * entry->groups[d];
        if (covered * grid->size[d] > INT_MAX) return false;
        if (!is_forced && covered != grid->count[d] && count < FEWEST_WITH_EDGE) return false;
    }
    return threads_of(fewer) >= fewest_threads &&
           are_bits_clear(arguments, entry->clear_bits, kernel->argument_bytes);
}

/* Null past the last one that this launch may take. */
static const struct bundled_entry *bundled_entry(const struct gpu *gpu,
                                                 const struct kernel_descriptor *kernel,
                                                 const struct checked_grid *grid, size_t number) {
    size_t end = offsetof(struct kernel_descriptor, bundled) + (number + 1) * sizeof(void *);
    if (end > kernel->bytes || end > sizeof *kernel || grid->shared_bytes ||
        gpu->bundles == NEVER_BUNDLES)
        return NULL;
    return kernel->bundled[number];
}

static ls_status check_launch(const ls_device *device, const struct kernel_descriptor *kernel,
                              gpu_result result) {
    return result ? lsi_gpu_fail(device, result, "launch '%s'", kernel->name) : LS_OK;
}

static gpu_result launch_bundled(const struct gpu *gpu, const struct gpu_function *function,
                                 const struct checked_grid *grid, const struct checked_grid *fewer,
                                 const void *arguments, size_t bytes) {
    int32_t words[MOST_BUNDLE_ARGUMENT_BYTES / sizeof(int32_t) + 2];
    size_t used = (bytes + sizeof *words - 1) / sizeof *words;
    memcpy(words, arguments, bytes);
    words[used++] = grid->count[0];
    words[used++] = grid->count[1];
    return gpu->driver->launch(function, fewer, words, used * sizeof *words);
}

static ls_status launch_on_current_gpu(ls_device *device, const struct kernel_descriptor *kernel,
                                       const struct checked_grid *grid, const void *arguments) {
    const struct gpu *gpu = gpu_of(device);
    size_t bytes = kernel->argument_bytes;
    const struct gpu_function *function = NULL;
    struct checked_grid fewer;
    ls_status status = LS_OK;
    const struct bundled_entry *entry;
    for (size_t i = 0; !function && !status && (entry = bundled_entry(gpu, kernel, grid, i)); i++)
        if (suits_bundles(gpu, kernel, entry, grid, arguments, &fewer))
            status = lsi_gpu_find_bundled(device, kernel, entry->symbol, grid, &function);
    if (function)
        return check_launch(device, kernel,
                            launch_bundled(gpu, function, grid, &fewer, arguments, bytes));
    if (status == LS_OK) status = lsi_gpu_find_function(device, kernel, grid, &function);
    if (status != LS_OK) return status;
    return check_launch(device, kernel, gpu->driver->launch(function, grid, arguments, bytes));
}

ls_status lsi_gpu_launch(ls_device *device, const struct kernel_descriptor *kernel,
                         const struct checked_grid *grid, const void *arguments) {
    int previous;
    gpu_result result = enter_gpu(gpu_of(device), &previous);
    if (result) return check_launch(device, kernel, result);
    ls_status status = launch_on_current_gpu(device, kernel, grid, arguments);
    leave_gpu(gpu_of(device), previous);
    return status;
}

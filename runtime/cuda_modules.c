/* Turns the PTX in a descriptor into a function that the driver can launch, and remembers it. */
#include "cuda_device.h"

#include <lockstep/kernels.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Every supported GPU has this many registers for a group. */
    GROUP_REGISTERS = 65536,
    /* A kernel must ask for more shared memory than this before it is launched. */
    USUAL_SHARED_BYTES = 48 << 10,
};

struct loaded_function {
    struct loaded_function *next;
    cuda_function handle;
    int largest_group, shared_bytes;
    bool has_all_shared_memory;
    char symbol[];
};

struct loaded_module {
    struct loaded_module *next;
    uint64_t hash;
    /* Compiled to few enough registers for the largest group. */
    bool is_lean;
    cuda_module handle;
    struct loaded_function *functions;
};

static const struct gpu_image *best_image(const ls_device *device,
                                          const struct kernel_descriptor *kernel) {
    const struct gpu_image *best = NULL;
    for (const struct gpu_image *const *image = kernel->images; *image; image++)
        if ((*image)->kind == IMAGE_PTX && (*image)->architecture <= device->architecture &&
            (!best || (*image)->architecture > best->architecture))
            best = *image;
    return best;
}

static ls_status refuse_for_memory(const ls_device *device) {
    return lsi_fail(LS_ERROR_MEMORY, "%s: out of host memory", device->name);
}

static ls_status load_module(ls_device *device, const struct kernel_descriptor *kernel,
                             const struct gpu_image *image, struct loaded_module *module) {
    const struct cuda *cuda = device->state;
    char log[512] = "";
    cuda_enum options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                           CU_JIT_MAX_REGISTERS};
    /* Numbers are passed in place of pointers. */
    void *values[] = {log, (void *)(sizeof log - 1),
                      (void *)(uintptr_t)(GROUP_REGISTERS / LS_MAX_GROUP)};
    cuda_enum result = cuda->driver->cuModuleLoadDataEx(&module->handle, image->code,
                                                        module->is_lean ? 3 : 2, options, values);
    return lsi_cuda_check(device, result,
                          *log ? "load the PTX of '%s' (%s)" : "load the PTX of '%s'", kernel->name,
                          log);
}

static ls_status find_module(ls_device *device, const struct kernel_descriptor *kernel,
                             bool is_lean, struct loaded_module **found) {
    struct cuda *cuda = device->state;
    const struct gpu_image *image = best_image(device, kernel);
    if (!image)
        return lsi_fail(LS_ERROR_KERNEL,
                        "%s: the kernel '%s' has no code for sm_%u; see the plugin's option 'gpu'",
                        device->name, kernel->name, device->architecture);
    for (*found = cuda->modules; *found; *found = (*found)->next)
        if ((*found)->hash == image->hash && (*found)->is_lean == is_lean) return LS_OK;

    struct loaded_module *module = malloc(sizeof *module);
    if (!module) return refuse_for_memory(device);
    *module = (struct loaded_module){cuda->modules, image->hash, is_lean, NULL, NULL};
    ls_status status = load_module(device, kernel, image, module);
    if (status == LS_OK)
        *found = cuda->modules = module;
    else
        free(module);
    return status;
}

static ls_status find_function(ls_device *device, const struct kernel_descriptor *kernel,
                               const char *symbol, bool is_lean, struct loaded_function **found) {
    struct loaded_module *module = NULL;
    ls_status status = find_module(device, kernel, is_lean, &module);
    if (!module) return status;
    for (*found = module->functions; *found; *found = (*found)->next)
        if (strcmp((*found)->symbol, symbol) == 0) return LS_OK;

    size_t symbol_bytes = strlen(symbol) + 1;
    struct loaded_function *function = calloc(1, sizeof *function + symbol_bytes);
    if (!function) return refuse_for_memory(device);
    memcpy(function->symbol, symbol, symbol_bytes);
    const struct cuda_driver *driver = ((struct cuda *)device->state)->driver;
    cuda_enum result =
        driver->cuModuleGetFunction(&function->handle, module->handle, function->symbol);
    if (!result)
        result = driver->cuFuncGetAttribute(
            &function->largest_group, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function->handle);
    if (!result)
        result = driver->cuFuncGetAttribute(&function->shared_bytes,
                                            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function->handle);
    if (result) {
        free(function);
        return lsi_cuda_check(device, result, "find the kernel '%s'", kernel->name);
    }
    function->next = module->functions;
    *found = module->functions = function;
    return LS_OK;
}

static ls_status allow_shared_memory(ls_device *device, struct loaded_function *function,
                                     size_t dynamic_bytes) {
    if (function->has_all_shared_memory ||
        function->shared_bytes + dynamic_bytes <= USUAL_SHARED_BYTES)
        return LS_OK;
    const struct cuda *cuda = device->state;
    cuda_enum result = cuda->driver->cuFuncSetAttribute(
        function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        (int)device->most_shared_bytes - function->shared_bytes);
    function->has_all_shared_memory = !result;
    return lsi_cuda_check(device, result, "reserve %zu bytes of shared memory", dynamic_bytes);
}

static bool holds_group(const struct loaded_function *function, const struct checked_grid *grid) {
    return grid->size[0] * grid->size[1] * grid->size[2] <= function->largest_group;
}

ls_status lsi_cuda_find_bundled(ls_device *device, const struct kernel_descriptor *kernel,
                                const struct checked_grid *grid, cuda_function *handle) {
    struct cuda *cuda = device->state;
    struct loaded_function *function = NULL;
    pthread_mutex_lock(&cuda->modules_lock);
    ls_status status = find_function(device, kernel, kernel->bundled->symbol, false, &function);
    if (function && holds_group(function, grid)) *handle = function->handle;
    pthread_mutex_unlock(&cuda->modules_lock);
    return status;
}

ls_status lsi_cuda_find_function(ls_device *device, const struct kernel_descriptor *kernel,
                                 const struct checked_grid *grid, cuda_function *handle) {
    struct cuda *cuda = device->state;
    struct loaded_function *function = NULL;
    pthread_mutex_lock(&cuda->modules_lock);
    ls_status status = find_function(device, kernel, kernel->gpu_symbol, false, &function);
    if (function && !holds_group(function, grid))
        status = find_function(device, kernel, kernel->gpu_symbol, true, &function);
    if (function && status == LS_OK) {
        status = allow_shared_memory(device, function, grid->shared_bytes);
        *handle = function->handle;
    }
    pthread_mutex_unlock(&cuda->modules_lock);
    return status;
}

void lsi_cuda_unload_modules(struct cuda *cuda) {
    while (cuda->modules) {
        struct loaded_module *module = cuda->modules;
        while (module->functions) {
            struct loaded_function *function = module->functions;
            module->functions = function->next;
            free(function);
        }
        cuda->driver->cuModuleUnload(module->handle);
        cuda->modules = module->next;
        free(module);
    }
}

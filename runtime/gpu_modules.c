/* Turns the image in a descriptor into a function that the driver can launch, and remembers it. */
#include "gpu.h"
#include "images.h"

#include <stdlib.h>
#include <string.h>

struct loaded_module {
    struct loaded_module *next;
    uint64_t hash;
    bool is_lean;
    struct gpu_module loaded;
};

struct loaded_function {
    struct loaded_function *next;
    const struct loaded_module *module;
    struct gpu_function loaded;
    atomic_bool has_all_shared_memory;
    char symbol[];
};

/* One entry of a kernel. */
struct request {
    const struct kernel_descriptor *kernel;
    const struct gpu_image *image;
    const char *symbol;
    bool is_lean;
};

static const struct gpu_image *best_image(const ls_device *device,
                                          const struct kernel_descriptor *kernel) {
    const struct gpu_image *best = NULL;
    for (const struct gpu_image *const *image = kernel->images; *image; image++)
        if (lsi_runs(device, (*image)->kind, (*image)->architecture) &&
            (!best || (*image)->architecture > best->architecture))
            best = *image;
    return best;
}

static ls_status refuse_for_memory(const ls_device *device) {
    return lsi_fail(LS_ERROR_MEMORY, "%s: out of host memory", device->name);
}

static bool is_asked_for(const struct loaded_module *module, const struct request *request) {
    return module->hash == request->image->hash && module->is_lean == request->is_lean;
}

static ls_status find_module(ls_device *device, const struct request *request,
                             struct loaded_module **found) {
    struct gpu *gpu = gpu_of(device);
    for (*found = gpu->modules; *found; *found = (*found)->next)
        if (is_asked_for(*found, request)) return LS_OK;

    struct loaded_module *module = malloc(sizeof *module);
    if (!module) return refuse_for_memory(device);
    *module = (struct loaded_module){gpu->modules, request->image->hash, request->is_lean, {0}};
    char log[LOG_BYTES] = "";
    gpu_result result =
        gpu->driver->load(device, &module->loaded, request->image->code, request->is_lean, log);
    if (result) {
        free(module);
        return lsi_gpu_fail(device, result,
                            *log ? "load the code of '%s' (%s)" : "load the code of '%s'",
                            request->kernel->name, log);
    }
    *found = gpu->modules = module;
    return LS_OK;
}

/* The symbol's address only spreads them out: after a dlclose, another text may be there. */
static _Atomic(struct loaded_function *) *bucket_of(struct gpu *gpu,
                                                    const struct request *request) {
    return &gpu->functions[(uintptr_t)request->symbol / 8 % FUNCTION_BUCKETS];
}

static inline struct loaded_function *recall_function(struct gpu *gpu,
                                                      const struct request *request) {
    struct loaded_function *function = *bucket_of(gpu, request);
    while (function && !(is_asked_for(function->module, request) &&
                         strcmp(function->symbol, request->symbol) == 0))
        function = function->next;
    return function;
}

static ls_status add_function(ls_device *device, const struct request *request,
                              struct loaded_function **added) {
    struct gpu *gpu = gpu_of(device);
    struct loaded_module *module = NULL;
    ls_status status = find_module(device, request, &module);
    if (!module) return status;
    size_t symbol_bytes = strlen(request->symbol) + 1;
    struct loaded_function *function = calloc(1, sizeof *function + symbol_bytes);
    if (!function) return refuse_for_memory(device);
    memcpy(function->symbol, request->symbol, symbol_bytes);
    gpu_result result = gpu->driver->find(device, &function->loaded, module->loaded.handle,
                                          request->image->code, function->symbol);
    if (result) {
        free(function);
        return lsi_gpu_fail(device, result, "find the kernel '%s'", request->kernel->name);
    }
    function->module = module;
    function->next = *bucket_of(gpu, request);
    *bucket_of(gpu, request) = *added = function;
    return LS_OK;
}

/* `found` is null after a failure. */
static ls_status find_function(ls_device *device, const struct kernel_descriptor *kernel,
                               const char *symbol, bool is_lean, struct loaded_function **found) {
    struct gpu *gpu = gpu_of(device);
    const struct request request = {kernel, best_image(device, kernel), symbol, is_lean};
    *found = request.image ? recall_function(gpu, &request) : NULL;
    if (*found) return LS_OK;
    if (!request.image)
        return lsi_fail(LS_ERROR_KERNEL,
                        "%s: the kernel '%s' has no code for %s; see the plugin's option 'gpu'",
                        device->name, kernel->name, gpu->handle.architecture);
    pthread_mutex_lock(&gpu->modules_lock);
    *found = recall_function(gpu, &request);
    ls_status status = *found ? LS_OK : add_function(device, &request, found);
    pthread_mutex_unlock(&gpu->modules_lock);
    return status;
}

static ls_status allow_shared_memory(ls_device *device, struct loaded_function *function,
                                     size_t dynamic_bytes) {
    if (dynamic_bytes <= function->loaded.usual_shared_bytes || function->has_all_shared_memory)
        return LS_OK;
    gpu_result result = gpu_of(device)->driver->allow_shared(&function->loaded);
    if (result)
        return lsi_gpu_fail(device, result, "reserve %zu bytes of shared memory", dynamic_bytes);
    function->has_all_shared_memory = true;
    return LS_OK;
}

static bool holds_group(const struct loaded_function *function, const struct checked_grid *grid) {
    return group_size_of(grid) <= function->loaded.largest_group;
}

ls_status lsi_gpu_find_bundled(ls_device *device, const struct kernel_descriptor *kernel,
                               const char *symbol, const struct checked_grid *grid,
                               const struct gpu_function **found) {
    struct loaded_function *function;
    ls_status status = find_function(device, kernel, symbol, false, &function);
    if (function && holds_group(function, grid)) *found = &function->loaded;
    return status;
}

ls_status lsi_gpu_find_function(ls_device *device, const struct kernel_descriptor *kernel,
                                const struct checked_grid *grid,
                                const struct gpu_function **found) {
    struct loaded_function *function;
    ls_status status = find_function(device, kernel, kernel->gpu_symbol, false, &function);
    if (function && !holds_group(function, grid))
        status = find_function(device, kernel, kernel->gpu_symbol, true, &function);
    if (!function) return status;
    *found = &function->loaded;
    return allow_shared_memory(device, function, grid->shared_bytes);
}

gpu_result lsi_gpu_take_faults(struct gpu *gpu, bool *has_failed) {
    gpu_result result = 0;
    pthread_mutex_lock(&gpu->modules_lock);
    for (struct loaded_module *module = gpu->modules; module && !result; module = module->next) {
        uint32_t flag = 0;
        if (module->loaded.fault_flag)
            result = gpu->driver->copy(&flag, module->loaded.fault_flag, sizeof flag);
        if (!flag) continue;
        *has_failed = true;
        result = gpu->driver->fill(module->loaded.fault_flag, 0, sizeof flag);
    }
    pthread_mutex_unlock(&gpu->modules_lock);
    return result;
}

void lsi_gpu_unload_modules(struct gpu *gpu) {
    for (int i = 0; i < FUNCTION_BUCKETS; i++)
        for (struct loaded_function *function = gpu->functions[i], *next; function;
             function = next) {
            next = function->next;
            free(function);
        }
    for (struct loaded_module *module = gpu->modules, *next; module; module = next) {
        next = module->next;
        gpu->driver->unload(module->loaded.handle);
        free(module);
    }
}

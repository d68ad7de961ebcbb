#include "cuda_driver.h"
#include "device.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

static struct cuda_driver driver;
/* Empty if the driver works. */
static char load_failure[512];

static const char *describe(cuda_enum result) {
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    bool is_complete = library;
#define CUDA_LOOK_UP(name, parameters)                                                             \
    is_complete = is_complete && (driver.name = (__typeof__(driver.name))dlsym(library, #name));
    CUDA_FUNCTIONS(CUDA_LOOK_UP)
    if (!is_complete) {
        snprintf(load_failure, sizeof load_failure, "no usable NVIDIA driver: %s", dlerror());
        return;
    }
    cuda_enum result = driver.cuInit(0);
    if (result)
        snprintf(load_failure, sizeof load_failure,
                 "the NVIDIA driver does not start: %s (CUDA error %u)", describe(result), result);
}

const struct cuda_driver *lsi_cuda_driver(const char *device_name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    if (!*load_failure) return &driver;
    lsi_fail(LS_ERROR_DEVICE, "cannot open '%s': %s", device_name, load_failure);
    return NULL;
}

/* After one of these, the driver refuses all further work of the process. */
static bool is_fault(cuda_enum result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

ls_status lsi_cuda_check(const ls_device *device, cuda_enum result, const char *format, ...) {
    if (!result) return LS_OK;
    if (is_fault(result))
        return lsi_fail(LS_ERROR_FAULT, "%s: a kernel failed: %s (CUDA error %u)", device->name,
                        describe(result), result);
    char action[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    ls_status status = result == CUDA_ERROR_OUT_OF_MEMORY             ? LS_ERROR_MEMORY
                       : result == CUDA_ERROR_INVALID_VALUE           ? LS_ERROR_ARGUMENT
                       : result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? LS_ERROR_LIMIT
                                                                      : LS_ERROR_DEVICE;
    return lsi_fail(status, "%s: cannot %s: %s (CUDA error %u)", device->name, action,
                    describe(result), result);
}

/* A stand-in for AMD's HIP runtime. It runs no kernel, but reads real code objects, and takes each
 * argument from where their metadata says that it lies. */
#define _GNU_SOURCE
#include "fake_hip.h"
#include "fake_driver_parts.h"

#include <elf.h>

enum { INVALID_DEVICE = 101, NO_BINARY = 209, INVALID_HANDLE = 400, OBJECT_VERSION_5 = 3 };

struct ihipStream_t {
    int device;
};
struct ihipModuleSymbol_t {
    hip_module module;
    char symbol[64];
    int count;
    struct {
        size_t offset, bytes;
    } arguments[32];
};
struct ihipModule_t {
    int device, function_count;
    const unsigned char *code, *end;
    uint32_t *flag;
    struct ihipModuleSymbol_t functions[8];
};

static const struct {
    const char *name;
    int number;
} PROCESSORS[FAKE_DEVICES] = {{"gfx90a:sramecc+:xnack-", ELF_GFX90A}, {"gfx1100", ELF_GFX1100}};
static hip_module last_launched;
static _Thread_local int current;
static _Thread_local hip_enum last_error;

#define ALWAYS BEGIN(true, 0)
#define FOR_DEVICE(device) BEGIN((device) >= 0 && (device) < FAKE_DEVICES, INVALID_DEVICE)
#define UNLESS(succeeded) ((succeeded) ? 0 : hipErrorInvalidValue)

hip_enum hipInit(unsigned flags) {
    BEGIN(flags == 0, hipErrorInvalidValue);
    return 0;
}

const char *hipGetErrorString(hip_enum result) {
    return result == hipErrorOutOfMemory ? "out of memory" : "the stand-in says no";
}

hip_enum hipGetLastError(void) {
    hip_enum error = last_error;
    last_error = 0;
    return error;
}

hip_enum hipGetDeviceCount(int *count) {
    ALWAYS;
    *count = FAKE_DEVICES;
    return 0;
}

hip_enum hipGetDeviceProperties(struct hipDeviceProp_t *properties, int device) {
    FOR_DEVICE(device);
    memset(properties, -1, sizeof *properties);
    strcpy(properties->gcnArchName, PROCESSORS[device].name);
    return 0;
}

hip_enum hipDeviceGetAttribute(int *value, hip_enum attribute, int device) {
    FOR_DEVICE(device);
    static const int values[] = {[hipDeviceAttributeMaxBlockDimX] = 1024,
                                 1024,
                                 1024,
                                 [hipDeviceAttributeMaxGridDimX] = INT32_MAX,
                                 65536,
                                 65536,
                                 [hipDeviceAttributeMultiprocessorCount] = FAKE_MULTIPROCESSORS,
                                 [hipDeviceAttributeMaxSharedMemoryPerBlock] = FAKE_SHARED_BYTES};
    *value = attribute < sizeof values / sizeof *values ? values[attribute] : 0;
    return UNLESS(*value);
}

hip_enum hipGetDevice(int *device) {
    ALWAYS;
    *device = current;
    return 0;
}

hip_enum hipSetDevice(int device) {
    FOR_DEVICE(device);
    current = device;
    fake.switches++;
    return 0;
}

hip_enum hipDeviceSynchronize(void) {
    ALWAYS;
    fake.waits++;
    return 0;
}

hip_enum hipMalloc(void **buffer, size_t bytes) {
    ALWAYS;
    *buffer = bytes ? new_buffer(bytes) : NULL;
    return *buffer || !bytes ? 0 : hipErrorOutOfMemory;
}

hip_enum hipFree(void *buffer) {
    ALWAYS;
    return UNLESS(free_buffer(buffer));
}

hip_enum hipMemsetD8(void *to, unsigned char byte, size_t bytes) {
    ALWAYS;
    return UNLESS(fill_buffer(to, byte, bytes));
}

hip_enum hipMemcpy(void *to, const void *from, size_t bytes, hip_enum direction) {
    ALWAYS;
    return UNLESS(direction == hipMemcpyDefault && copy_buffer(to, from, bytes));
}

hip_enum hipStreamCreateWithFlags(hip_stream *stream, unsigned flags) {
    BEGIN(flags == hipStreamDefault, hipErrorInvalidValue);
    *stream = malloc(sizeof **stream);
    (*stream)->device = current;
    fake.streams++;
    return 0;
}

hip_enum hipStreamSynchronize(hip_stream stream) {
    BEGIN(stream->device == current, INVALID_HANDLE);
    fake.waits++;
    return 0;
}

hip_enum hipStreamDestroy(hip_stream stream) {
    BEGIN(stream->device == current, INVALID_HANDLE);
    free(stream);
    fake.streams--;
    return 0;
}

hip_enum hipModuleLoadData(hip_module *module, const void *image) {
    const Elf64_Ehdr *header = image;
    BEGIN((uintptr_t)image % 8 == 0 && memcmp(image, ELFMAG, SELFMAG) == 0, hipErrorInvalidValue);
    if (header->e_type != ET_DYN || header->e_machine != EM_AMDGPU ||
        header->e_ident[EI_ABIVERSION] != OBJECT_VERSION_5 ||
        (int)(header->e_flags & 0xff) != PROCESSORS[current].number)
        return NO_BINARY;
    *module = malloc(sizeof **module);
    **module =
        (struct ihipModule_t){current, 0, image, (const unsigned char *)image + header->e_shoff};
    fake.modules++;
    fake.loads++;
    return 0;
}

hip_enum hipModuleUnload(hip_module module) {
    BEGIN(module->device == current, INVALID_HANDLE);
    if (module->flag) free_buffer(module->flag);
    free(module);
    fake.modules--;
    return 0;
}

hip_enum hipModuleGetGlobal(void **address, size_t *bytes, hip_module module, const char *name) {
    ALWAYS;
    if (!memmem(module->code, module->end - module->code, name, strlen(name) + 1))
        return last_error = hipErrorNotFound;
    *address = module->flag = new_buffer(*bytes = sizeof *module->flag);
    return 0;
}

int fake_hip_fail_kernel(void) { return last_launched->flag && (*last_launched->flag = 1); }

/* The metadata is MessagePack. Gives what follows this short string, if it stands at `at`. */
static const unsigned char *after(const unsigned char *at, const char *text) {
    size_t length = strlen(text);
    return *at == 0xa0 + length && memcmp(at + 1, text, length) == 0 ? at + 1 + length : NULL;
}

static size_t number_at(const unsigned char *at) {
    return *at == 0xcd ? at[1] << 8 | at[2] : *at == 0xcc ? at[1] : *at;
}

/* Keys are sorted, so a kernel's arguments come before its name. */
static bool read_arguments(hip_function function) {
    for (const unsigned char *at = function->module->code, *value; at < function->module->end;
         at++) {
        if ((value = after(at, ".offset")))
            function->arguments[function->count].offset = number_at(value);
        if ((value = after(at, ".size")))
            function->arguments[function->count].bytes = number_at(value);
        function->count += after(at, "by_value") || after(at, "global_buffer");
        if (!(value = after(at, ".name"))) continue;
        if (after(value, function->symbol)) return true;
        function->count = 0;
    }
    return false;
}

hip_enum hipModuleGetFunction(hip_function *function, hip_module module, const char *name) {
    ALWAYS;
    assert(module->function_count < 8);
    *function = &module->functions[module->function_count++];
    (*function)->module = module;
    snprintf((*function)->symbol, sizeof(*function)->symbol, "%s", name);
    return read_arguments(*function) ? 0 : hipErrorNotFound;
}

hip_enum hipModuleLaunchKernel(hip_function function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                               unsigned shared_bytes, hip_stream stream, void **parameters,
                               void **extra) {
    BEGIN(function->module->device == current && (!stream || stream->device == current),
          INVALID_HANDLE);
    if (parameters || (uintptr_t)extra[0] != HIP_EXTRA_ARGUMENTS ||
        (uintptr_t)extra[2] != HIP_EXTRA_SIZE || (uintptr_t)extra[4] != HIP_EXTRA_END ||
        shared_bytes > FAKE_SHARED_BYTES)
        return hipErrorInvalidValue;
    note_launch(current, PROCESSORS[current].number, function->symbol,
                (unsigned[]){groups_x, groups_y, groups_z, size_x, size_y, size_z}, shared_bytes,
                stream);
    last_launched = function->module;
    /* The test sees them with no padding between. */
    unsigned char *seen = fake.launch.arguments;
    for (int i = 0; i < function->count; i++) {
        size_t offset = function->arguments[i].offset, bytes = function->arguments[i].bytes;
        assert(offset + bytes <= *(size_t *)extra[3]);
        seen = mempcpy(seen, (char *)extra[1] + offset, bytes);
    }
    return 0;
}

/* Opens devices by name, and checks the calls that go to them. */
#include "images.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order of preference. The CPU runs every kernel. */
static const struct device_kind *const kinds[] = {&lsi_cuda, &lsi_hip, &lsi_cpu, NULL};

/* Reads "KIND" or "KIND:INDEX". */
static const struct device_kind *parse_name(const char *name, int *index) {
    size_t length = strcspn(name, ":");
    *index = 0;
    if (name[length]) {
        char *end;
        long number = strtol(name + length + 1, &end, 10);
        if (!isdigit((unsigned char)name[length + 1]) || *end || number > INT_MAX) return NULL;
        *index = (int)number;
    }
    for (const struct device_kind *const *kind = kinds; *kind; kind++)
        if (strlen((*kind)->name) == length && strncmp((*kind)->name, name, length) == 0)
            return *kind;
    return NULL;
}

static ls_status open_kind(const struct device_kind *kind, int index, ls_device *device) {
    device->kind = kind;
    snprintf(device->name, sizeof device->name, index ? "%s:%d" : "%s", kind->name, index);
    return kind->run->open(device, index);
}

static ls_status open_named(const char *name, ls_device *device) {
    int index;
    const struct device_kind *kind = parse_name(name, &index);
    if (kind) return open_kind(kind, index, device);
    return lsi_fail(LS_ERROR_ARGUMENT,
                    "unknown device '%s': the devices are cpu, cuda, cuda:N, hip and hip:N", name);
}

static ls_status open_best(ls_device *device) {
    for (const struct device_kind *const *kind = kinds; *kind != &lsi_cpu; kind++) {
        if (!lsi_has_images_for(*kind) || open_kind(*kind, 0, device) != LS_OK) continue;
        if (lsi_has_code_for(device)) return LS_OK;
        device->kind->run->close(device);
    }
    return open_kind(&lsi_cpu, 0, device);
}

ls_device *ls_device_open(const char *name) {
    ls_device *device = calloc(1, sizeof *device);
    if (!device) {
        lsi_fail(LS_ERROR_MEMORY, "ls_device_open: out of memory");
        return NULL;
    }
    if (!name) name = getenv("LOCKSTEP_DEVICE");
    if ((name && *name ? open_named(name, device) : open_best(device)) != LS_OK) {
        free(device);
        return NULL;
    }
    pthread_mutex_init(&device->streams_lock, NULL);
    return device;
}

static ls_status refuse_null(const char *function, const char *what) {
    return lsi_fail(LS_ERROR_ARGUMENT, "%s: the %s is null", function, what);
}

const char *ls_device_name(const ls_device *device) {
    if (!device) refuse_null(__func__, "device");
    return device ? device->name : NULL;
}

ls_status ls_device_close(ls_device *device) {
    if (!device) return LS_OK;
    for (ls_stream *stream = LIST_FIRST(&device->streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, neighbours);
        ls_stream_close(stream);
    }
    ls_status status = ls_wait(device);
    device->kind->run->close(device);
    pthread_mutex_destroy(&device->streams_lock);
    free(device);
    return status;
}

ls_status ls_wait(ls_device *device) {
    return device ? device->kind->run->wait(device, NULL) : refuse_null(__func__, "device");
}

void *ls_alloc(ls_device *device, size_t bytes) {
    void *buffer = NULL;
    ls_status status = device ? device->kind->run->alloc(device, bytes ? bytes : 1, &buffer)
                              : refuse_null(__func__, "device");
    return status == LS_OK ? buffer : NULL;
}

ls_status ls_free(ls_device *device, void *buffer) {
    if (!device) return refuse_null(__func__, "device");
    return buffer ? device->kind->run->free(device, buffer) : LS_OK;
}

ls_status ls_fill(ls_device *device, void *to, int byte, size_t bytes) {
    if (!device) return refuse_null(__func__, "device");
    if (!bytes) return LS_OK;
    return to ? device->kind->run->fill(device, to, byte, bytes) : refuse_null(__func__, "buffer");
}

ls_status ls_copy(ls_device *device, void *to, const void *from, size_t bytes) {
    if (!device) return refuse_null(__func__, "device");
    if (bytes && (!to || !from)) return refuse_null(__func__, to ? "source" : "destination");
    ls_status status = ls_wait(device);
    return status == LS_OK && bytes ? device->kind->run->copy(device, to, from, bytes) : status;
}

ls_stream *ls_stream_open(ls_device *device) {
    ls_stream *stream = calloc(1, sizeof *stream);
    ls_status status = !device   ? refuse_null(__func__, "device")
                       : !stream ? lsi_fail(LS_ERROR_MEMORY, "%s: out of memory", __func__)
                                 : device->kind->run->open_stream(device, &stream->handle);
    if (!device || !stream || status != LS_OK) {
        free(stream);
        return NULL;
    }
    stream->device = device;
    pthread_mutex_lock(&device->streams_lock);
    LIST_INSERT_HEAD(&device->streams, stream, neighbours);
    pthread_mutex_unlock(&device->streams_lock);
    return stream;
}

ls_status ls_stream_wait(ls_stream *stream) {
    if (!stream) return refuse_null(__func__, "stream");
    return stream->device->kind->run->wait(stream->device, stream->handle);
}

ls_status ls_stream_close(ls_stream *stream) {
    if (!stream) return LS_OK;
    ls_device *device = stream->device;
    pthread_mutex_lock(&device->streams_lock);
    LIST_REMOVE(stream, neighbours);
    pthread_mutex_unlock(&device->streams_lock);
    ls_status status = device->kind->run->close_stream(device, stream->handle);
    free(stream);
    return status;
}

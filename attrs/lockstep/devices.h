/* Devices, their buffers and their streams. Link with -llockstep. */
#ifndef LOCKSTEP_DEVICES_H
#define LOCKSTEP_DEVICES_H

#include "annotations.h"
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ls_status {
    LS_OK,
    LS_ERROR_ARGUMENT, /* The call makes no sense. */
    LS_ERROR_DEVICE,   /* The device or its driver is missing, or has refused. */
    LS_ERROR_MEMORY,
    LS_ERROR_LIMIT,  /* The grid, a group or its shared memory is too large for the device. */
    LS_ERROR_KERNEL, /* The kernel was not built for this device, or for this runtime. */
    LS_ERROR_FAULT   /* A kernel failed as it ran. */
} ls_status;

typedef struct ls_device ls_device;
typedef struct ls_stream ls_stream;

/* Why the calling thread's last failed call failed; never null. */
LS_API_ const char *ls_last_error(void);

/* "cpu", "cuda", "cuda:N", "hip" or "hip:N". Null takes $LOCKSTEP_DEVICE, else a GPU that the
 * program has code for, else the CPU. */
LS_API_ ls_device *ls_device_open(const char *name);
/* What ls_device_open takes to open this device. */
LS_API_ const char *ls_device_name(const ls_device *device);
/* Waits for the device, and closes its streams. Free its buffers first. */
LS_API_ ls_status ls_device_close(ls_device *device);
LS_API_ ls_status ls_wait(ls_device *device);

LS_API_ void *ls_alloc(ls_device *device, size_t bytes);
LS_API_ ls_status ls_free(ls_device *device, void *buffer);
LS_API_ ls_status ls_fill(ls_device *device, void *to, int byte, size_t bytes);
/* In any direction, after all earlier work on the device. */
LS_API_ ls_status ls_copy(ls_device *device, void *to, const void *from, size_t bytes);

LS_API_ ls_stream *ls_stream_open(ls_device *device);
LS_API_ ls_status ls_stream_wait(ls_stream *stream);
/* Work that is already on the stream still runs. */
LS_API_ ls_status ls_stream_close(ls_stream *stream);

#ifdef __cplusplus
}
#endif

#endif

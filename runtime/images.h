/* Which GPUs the program has code for. */
#ifndef LOCKSTEP_RUNTIME_IMAGES_H
#define LOCKSTEP_RUNTIME_IMAGES_H

#include "device.h"

static inline bool lsi_runs(const ls_device *device, unsigned image_kind, unsigned architecture) {
    return image_kind == device->kind->image_kind &&
           (device->kind->runs_older_images ? architecture <= device->architecture
                                            : architecture == device->architecture);
}

/* Whether any object of the program has an image for this maker's GPUs, or for this GPU. */
bool lsi_has_images_for(const struct device_kind *kind);
bool lsi_has_code_for(const ls_device *device);

#endif

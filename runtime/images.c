#include "images.h"

#include <stdatomic.h>

/* Several times the number of architectures that the compiler knows. */
enum { MOST_TARGETS = 128 };

/* Copies, since a dlclose takes an image away. */
static struct target {
    unsigned kind, architecture;
} targets[MOST_TARGETS];
static atomic_int target_count;

/* Constructors run one at a time. */
void __lockstep_announce(const struct gpu_image *image) {
    int count = target_count;
    for (int i = 0; i < count; i++)
        if (targets[i].kind == image->kind && targets[i].architecture == image->architecture)
            return;
    if (count == MOST_TARGETS) return;
    targets[count] = (struct target){image->kind, image->architecture};
    target_count = count + 1;
}

bool lsi_has_images_for(const struct device_kind *kind) {
    for (int i = 0; i < target_count; i++)
        if (targets[i].kind == kind->image_kind) return true;
    return false;
}

bool lsi_has_code_for(const ls_device *device) {
    for (int i = 0; i < target_count; i++)
        if (lsi_runs(device, targets[i].kind, targets[i].architecture)) return true;
    return false;
}

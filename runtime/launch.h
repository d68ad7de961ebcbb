/* An ls_launch in progress. The macro opens it, and the kernel's entry carries it out. */
#ifndef LOCKSTEP_RUNTIME_LAUNCH_H
#define LOCKSTEP_RUNTIME_LAUNCH_H

#include "device.h"

#include <lockstep/kernels.h>

enum launch_phase {
    LAUNCH_PENDING,
    /* The macro calls the kernel for each work-item, in case it was built without the plugin. */
    LAUNCH_LOOPING,
    LAUNCH_ENDED,
};

/* The contents of ls_launch_room_. */
struct __attribute__((may_alias)) launch {
    /* A kernel's arguments may themselves launch kernels. */
    struct launch *outer;
    enum launch_phase phase;
    ls_status status;
    ls_device *device;
    ls_grid asked;
    struct checked_grid grid;

    /* While looping. */
    int local_id[3], group_id[3];
    void *dynamic_shared;
};
_Static_assert(sizeof(struct launch) <= sizeof(ls_launch_room_), "the room holds a launch");

/* Null outside ls_launch. */
struct launch *lsi_current_launch(void);

/* Fills in `grid`. Returns false, with the launch ended, if there is nothing to run. */
bool lsi_check_grid(struct launch *launch, uint64_t static_shared_bytes);

#endif

/* The core's passes, in the order in which they run. */
#ifndef LOCKSTEP_PIPELINE_H
#define LOCKSTEP_PIPELINE_H

#include "support/unit.h"

enum stage {
    /* Runs once. Gives scalar IR with typed built-ins, which CPUs and GPUs both start from. */
    STAGE_FRONT,
    /* Runs on a copy of the module for each ISA. Leaves optimised vector code, in which each entry
     * keeps its symbol and type. */
    STAGE_CPU,
};

struct pass {
    enum stage stage;
    const char *name;
    void (*run)(struct unit *unit);
};

/* Ends with a null name. */
extern const struct pass passes[];

#endif

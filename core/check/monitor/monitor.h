/* What the compiler and the monitor agree on. */
#ifndef LOCKSTEP_MONITOR_H
#define LOCKSTEP_MONITOR_H

#include <stdint.h>

#define MONITOR_PREFIX "__lockstep_check_"

/* Where something stands in the source. */
struct place {
    /* As "file:line:column". */
    const char *text;
    /* The call that it was inlined at, or null. */
    const struct place *caller;
};

enum site_flag {
    SITE_WRITES = 1,
    /* Its address is linear in the loop's indices. */
    SITE_MOVES = 2,
    SITE_COMMUTES = 4,
    SITE_STORES_CONSTANT = 8,
};

/* A load or a store in the source. A site stands for a set of them by being its first. */
struct site {
    const struct place *place;
    /* Those that have the same address in each iteration, and so keep the iterations' order. */
    const struct site *group;
    /* Those whose addresses are regular and from the same pointer; null if this one's is not. */
    const struct site *origin;
    uint64_t flags;
    /* The way in which it commutes, or the constant. */
    int64_t detail;
};

enum watch_flag {
    WATCH_2D = 1,
    WATCH_X_SIGNED = 2,
    WATCH_Y_SIGNED = 4,
    WATCH_THREADS = 8,
    /* The loops inside it have the lanes, and their accesses are its own too. */
    WATCH_INNER_LOOPS = 16,
};

enum { MOST_WATCHED_BARRIERS = 256 };

/* A local of each work-item. */
struct progress {
    int32_t group[3], id[3];
    /* The barriers that it has passed. */
    uint32_t phase;
    /* How often it has gone round each barrier since then. */
    uint32_t skips[];
};

#endif

/* Who has touched each byte during one run of a loop. */
#ifndef LOCKSTEP_MONITOR_SHADOW_H
#define LOCKSTEP_MONITOR_SHADOW_H

#include "system.h"

struct touch {
    /* The site's distance from the loop's place; 0 if there is none. */
    int32_t site;
    /* The low bits of the iteration's number. */
    uint32_t iteration;
};

/* Of each kind the latest, and the earlier one that is least like it. */
struct cell {
    struct touch reads[2], writes[2];
};

enum { PAGE_BYTES = 512 };

/* Its cells are as large as its accesses so far allow. */
struct page {
    uintptr_t start;
    size_t cell_bytes;
    struct cell *cells;
};

/* A hash table; zero is an empty one. */
struct shadow {
    struct page *pages;
    size_t count, capacity;
};

/* The cells for the first of some bytes: as many of them as lie in one page. */
struct stretch {
    struct cell *cells;
    size_t count, bytes;
};

void find_cells(struct shadow *shadow, uintptr_t start, size_t bytes, struct stretch *found);
void clear_cells(struct shadow *shadow, uintptr_t start, size_t bytes);
void free_shadow(struct shadow *shadow);
/* Stops the program if an allocation has failed. */
void *granted(void *memory);

#endif

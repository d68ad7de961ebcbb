/* Source files, printed with the report's notes under their lines. */
#ifndef LOCKSTEP_LISTING_H
#define LOCKSTEP_LISTING_H

#include "support/arena.h"

struct note {
    /* `advice` may be null. */
    const char *file, *function, *kind, *message, *advice;
    unsigned long line, column;
};

typedef ARRAY_OF(struct note) note_list;

/* Prints all of `source`, and of other files the lines that have notes. */
void print_listing(struct arena *arena, const char *source, note_list notes);

#endif

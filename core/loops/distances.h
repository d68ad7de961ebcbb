/* How far apart two accesses can be, in bytes, when inner loops move them. Two lanes may be in
 * different rounds of such a loop, so a term that both accesses have does not cancel. */
#ifndef LOCKSTEP_DISTANCES_H
#define LOCKSTEP_DISTANCES_H

#include "loops/test.h"

/* A term that may go from row to row. It is `start` plus some multiple of `period`. */
struct jump {
    struct term term, start, period;
    bool is_bounded;
};

/* What inner loops add to a distance. Zero is nothing. */
struct spread {
    /* Terms that move within an iteration's own stretch of memory, and are tested as intervals. */
    polynomial sweeps;
    /* As intervals these would cover every iteration's memory. */
    ARRAY_OF(struct jump) jumps;
    /* Terms of which nothing can be tested. These do cancel. */
    polynomial opaque;
    /* One of them may well be a distance between iterations, rather than a place in one. */
    polynomial suspect;
};

/* Adds `sign` times the family's inner terms. `other` is the family that it is compared with. */
void add_to_spread(struct sharing *sharing, struct spread *spread, const struct family *family,
                   int64_t sign, const struct family *other);
bool mentions_row(struct sharing *sharing, polynomial terms);
bool spread_mentions_row(struct sharing *sharing, const struct spread *spread);

/* Distances at which two accesses meet: those strictly inside `bounds`, if `applies`. */
struct window {
    struct interval bounds;
    LLVMValueRef applies;
    /* The bytes from one iteration to the next. */
    LLVMValueRef stride;
};

void fail_if_within(struct test *test, struct interval distance, const struct spread *spread,
                    struct window window);

#endif

/* The copies of a loop's carried locals, one for each lane or task, and how they become one again.
 */
#ifndef LOCKSTEP_MERGE_H
#define LOCKSTEP_MERGE_H

#include "widen/widen.h"

/* By carried local: scalars, vectors, or pointers to arrays of them. Entries are null for a local
 * that has no copies, or no stamp. */
struct state {
    LLVMValueRef *values, *stamps;
};

struct state new_state(struct arena *arena, const struct foreach *loop);
/* Arrays on the stack, with room for `count` copies. */
struct state allocate_copies(struct unit *unit, const struct foreach *loop, unsigned count);
/* The copy at an index, which is an i64. */
struct state copies_at(struct unit *unit, const struct foreach *loop, struct state arrays,
                       LLVMValueRef index);
void store_state(struct unit *unit, const struct foreach *loop, struct state pointers,
                 struct state state);
/* What each copy starts as. `cells` points to the locals themselves. */
struct state build_initial_state(struct unit *unit, const struct foreach *loop, struct state cells);
void fill_copies(struct unit *unit, const struct foreach *loop, struct state arrays,
                 struct state initial, struct gang gang);
struct state merge_lanes(struct unit *unit, const struct foreach *loop, struct state arrays,
                         struct gang gang);
/* In order; `count` is an i64, and at least 1. */
struct state merge_copies(struct unit *unit, const struct foreach *loop, struct state arrays,
                          LLVMValueRef count);
/* Gives the locals their values after the loop. */
void commit_state(struct unit *unit, const struct foreach *loop, struct state cells,
                  LLVMValueRef first_index, struct state merged);

#endif

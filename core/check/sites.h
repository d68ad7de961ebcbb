/* Which of a function's accesses are watched, and with which others each may share memory. */
#ifndef LOCKSTEP_CHECK_SITES_H
#define LOCKSTEP_CHECK_SITES_H

#include "loops/foreach.h"

/* Calls the monitor before each access to memory that iterations may share. `loop` is null for a
 * callee; its carried locals are those that grow evenly, and so are as good as an index. By order,
 * `is_left_out` says which blocks to skip. `caller` is as for add_place. */
void watch_accesses(const struct shapes *shapes, struct foreach *loop, const bool *is_left_out,
                    LLVMValueRef iteration, LLVMValueRef caller);

#endif

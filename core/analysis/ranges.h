/* The values that 32-bit integers can take. */
#ifndef LOCKSTEP_RANGES_H
#define LOCKSTEP_RANGES_H

#include "support/ir.h"

/* Signed, and with both ends. */
struct range {
    int64_t low, high;
};

/* `ranges` keeps the answers for later calls. */
struct range range_of_int(struct map *ranges, LLVMValueRef value);
/* Of an index of any width, once it is extended. Returns whether it has at most `most` values. */
bool has_short_range(struct arena *arena, LLVMValueRef index, bool is_unsigned, int64_t most,
                     struct range *range);

#endif

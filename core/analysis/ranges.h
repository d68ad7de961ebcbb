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

#endif

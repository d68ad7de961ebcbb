/* What a loop's test has established about a load or store. Two with different pointers touch
 * different bytes in each iteration, unless both only read, or they have the same motion and the
 * two pointers are equal. */
#ifndef LOCKSTEP_PROVENANCE_H
#define LOCKSTEP_PROVENANCE_H

#include "support/ir.h"

struct provenance {
    unsigned pointer, motion;
};

void set_provenance(struct unit *unit, LLVMValueRef access, struct provenance provenance);
/* Returns whether it has any. */
bool read_provenance(const struct unit *unit, LLVMValueRef access, struct provenance *provenance);

#endif

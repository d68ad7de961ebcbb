/* Values of a body that are the same in all iterations of a row, and can be had before the first.
 * Memory that such a value is read from is taken not to change meanwhile. */
#ifndef LOCKSTEP_INVARIANTS_H
#define LOCKSTEP_INVARIANTS_H

#include "loops/accesses.h"

bool is_invariant(struct sharing *sharing, LLVMValueRef value);
bool depends_on_row(struct sharing *sharing, LLVMValueRef value);
/* A value that is only computed under a condition says nothing about a copy outside it, and so is
 * no invariant. This must come before any question about invariants. */
void note_stand_in(struct sharing *sharing, struct stand_in pair);
/* Computes an invariant in another function, where it cannot trap. `copies` maps the body's values
 * to that function's, and starts with the parameters. */
LLVMValueRef build_invariant(struct sharing *sharing, struct map *copies, LLVMValueRef value);

#endif

/* Bringing functions into the form that the vectoriser takes, with LLVM's passes where they keep
 * the meaning of lanes. */
#ifndef LOCKSTEP_NORMALISE_H
#define LOCKSTEP_NORMALISE_H

#include "support/ir.h"

/* Passes of the pipeline. */
void mark_exit_paths(struct unit *unit);
void inline_callees(struct unit *unit);
void promote_locals(struct unit *unit);

/* Replaces copies and fills of a known size with loads and stores. Returns whether it did. */
bool expand_copies(struct unit *unit, LLVMValueRef function);
/* Turns into values what locals, and parts of them, it can. */
void split_locals(struct unit *unit, LLVMValueRef function);
void make_reducible(struct unit *unit, LLVMValueRef function);
void tie_exit_paths(struct unit *unit, LLVMValueRef function);
/* Gives reducible control flow with two-way branches, one return, and LCSSA form. */
void tidy_function(struct unit *unit, LLVMValueRef function);

#endif

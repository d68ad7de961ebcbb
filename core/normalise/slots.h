/* With every value in a slot of memory, edges can move freely. */
#ifndef LOCKSTEP_SLOTS_H
#define LOCKSTEP_SLOTS_H

#include "analysis/cfg.h"

/* Returns the slots, which are new allocas. */
value_list move_values_to_memory(struct unit *unit, LLVMValueRef function);
/* At the builder's place, makes undefined the slots that are written only by the blocks whose order
 * is from `first` up to, but without, `end`. */
void forget_slots_written_in(struct unit *unit, const struct cfg *cfg, value_list slots,
                             unsigned first, unsigned end);

#endif

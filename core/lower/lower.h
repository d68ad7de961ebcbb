/* The passes after vectorising. */
#ifndef LOCKSTEP_LOWER_H
#define LOCKSTEP_LOWER_H

#include "support/vectors.h"

void lower_builtins(struct unit *unit);
void scalarise_single_addresses(struct unit *unit);
void rebuild_line_tables(struct unit *unit);
void optimise(struct unit *unit);
void split_long_functions(struct unit *unit);
void anchor_prologues(struct unit *unit);
void fence_high_products(struct unit *unit);
void scalarise_lone_stores(struct unit *unit);
void widen_masks(struct unit *unit);
void mask_counts(struct unit *unit);
void split_shuffles(struct unit *unit);

/* Builds before the call. */
void lower_reciprocal(struct unit *unit, LLVMValueRef call);

#endif

/* Permutes whose indices are known only at run time, for which LLVM has no portable form. */
#ifndef LOCKSTEP_PERMUTE_H
#define LOCKSTEP_PERMUTE_H

#include "support/vectors.h"

bool has_feature(const struct unit *unit, const char *feature);

/* How many 4-byte elements one permute picks among; 0 if the ISA has none. */
unsigned word_permute_size(const struct unit *unit);
/* `indices` has that many i32, of which the low bits count; `table` as many, or twice as many. */
LLVMValueRef build_word_permute(struct unit *unit, LLVMValueRef table, LLVMValueRef indices);

bool has_byte_permute(const struct unit *unit);
/* Picks from 16 bytes; a negative index gives 0. `indices` fills 16 bytes, or a whole register. */
LLVMValueRef build_byte_permute(struct unit *unit, LLVMValueRef table, LLVMValueRef indices);
/* Picks from a table of up to 256 bytes, in pieces of the size that the first gives. `indices` is
 * as above. */
unsigned byte_lookup_piece(const struct unit *unit, unsigned size, unsigned lanes);
LLVMValueRef build_byte_lookup(struct unit *unit, const LLVMValueRef *pieces, unsigned count,
                               LLVMValueRef indices);

#endif

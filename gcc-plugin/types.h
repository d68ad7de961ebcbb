/* C's types as LLVM's. */
#ifndef LOCKSTEP_GCC_TYPES_H
#define LOCKSTEP_GCC_TYPES_H

#include "text.h"

namespace lockstep {

/* One integer, floating or pointer value: what LLVM and GCC pass in the same way. */
bool is_scalar(tree type);
/* False for the scalars that LLVM lacks, such as decimal floating point. */
bool is_representable(tree type);
/* The part of a vector or complex type, or else the type itself. */
tree element_of(tree type);
bool is_floating(tree type);
bool is_signed(tree type);

/* Integers have their precision in registers, and fill their bytes in memory. */
string register_type(tree type);
string memory_type(tree type);
/* `element`, or a vector of it that is as long as `type`. */
string shaped_like(tree type, const string &element);
/* The suffix that stands for `type` in an intrinsic's name. */
string mangled(tree type);

} // namespace lockstep

#endif

/* Constants and initializers, as IR. */
#ifndef LOCKSTEP_GCC_CONSTANTS_H
#define LOCKSTEP_GCC_CONSTANTS_H

#include "module.h"

namespace lockstep {

/* For an integer, real, complex or vector constant. */
value constant_value(tree constant);
value zero_of(tree type);

/* The type and contents of `decl`, which are zero if `initial` is null. Empty if it is very large,
 * or holds an address that IR cannot express. */
std::optional<string> encode_initializer(module_writer &module, tree decl, tree initial);

} // namespace lockstep

#endif

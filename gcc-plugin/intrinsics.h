/* GCC's built-in and internal functions. Those of the C library stay calls of their names. */
#ifndef LOCKSTEP_GCC_INTRINSICS_H
#define LOCKSTEP_GCC_INTRINSICS_H

#include "writer.h"

namespace lockstep {

/* Whether a call in the current function is only instrumentation or bookkeeping of GCC's. */
bool is_dropped_call(const gcall *call);
bool is_known_internal_call(const gcall *call);

/* Returns false if the call is to be made as an ordinary one. */
bool translate_builtin(writer &out, gcall *call);

} // namespace lockstep

#endif

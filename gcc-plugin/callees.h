/* Calls of copies, of the host's functions, and of thunks. */
#ifndef LOCKSTEP_GCC_CALLEES_H
#define LOCKSTEP_GCC_CALLEES_H

#include "writer.h"

namespace lockstep {

/* How a definition takes a parameter, or the pointer to its result, that is not a scalar. */
string by_value_attributes(tree type);
string result_attributes(tree type);

void translate_call(writer &out, gcall *call);

/* Leaves a statement to GCC. */
void translate_through_thunk(writer &out, gimple *statement);
/* The same, but the result is returned, or stored at `result_address` if it is not a scalar. */
value call_thunk(writer &out, gimple *statement, const string &result_address);

} // namespace lockstep

#endif

/* The __atomic and __sync built-ins, to which GCC also lowers _Atomic. */
#ifndef LOCKSTEP_GCC_ATOMICS_H
#define LOCKSTEP_GCC_ATOMICS_H

#include "writer.h"

namespace lockstep {

/* Gives the result of a call of a built-in, or nothing if it is not an atomic of up to 8 bytes. */
std::optional<value> translate_atomic(writer &out, gcall *call);

} // namespace lockstep

#endif

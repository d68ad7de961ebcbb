/* The math library, which is built from library/ and carried inside the core. */
#ifndef LOCKSTEP_MATH_BITCODE_H
#define LOCKSTEP_MATH_BITCODE_H

#include "support/unit.h"

/* Starts the symbol of each of its functions, which goes on with the C name. */
#define MATH_PREFIX "lockstep_math_"

/* Reads no function's body yet. The module is set up for the unit's target. */
LLVMModuleRef open_math_library(struct unit *unit);
/* Defines the library's functions that the unit declares, and disposes of the library. */
void link_math_library(struct unit *unit, LLVMModuleRef library);

#endif

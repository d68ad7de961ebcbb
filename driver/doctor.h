/* `lockstep doctor`. */
#ifndef LOCKSTEP_DOCTOR_H
#define LOCKSTEP_DOCTOR_H

#include "flags.h"

/* Tries each compiler, or if there are none, those that the installation has adapters for. Returns
 * whether some work and none is broken. */
bool examine(struct arena *arena, const char *prefix, word_list compilers);

#endif

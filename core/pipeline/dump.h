/* The `dump` option, and the checks of the IR that come with it. */
#ifndef LOCKSTEP_DUMP_H
#define LOCKSTEP_DUMP_H

#include "support/unit.h"

/* Writes DIRECTORY/STEM.SUFFIX, where STEM is the source file's name without its extension. */
void dump_bytes(struct unit *unit, const char *suffix, const void *bytes, size_t count);
void verify_module(struct unit *unit, const char *step);
/* If the option is set, verifies the module and writes STEM.NUMBER.STEP.ll, with the ISA or the GPU
 * before the number if the unit has one. */
void inspect_module(struct unit *unit, unsigned number, const char *step);

#endif

/* The `dump` option. */
#ifndef LOCKSTEP_DUMP_H
#define LOCKSTEP_DUMP_H

#include "support/unit.h"

/* Writes DIRECTORY/STEM.SUFFIX, where STEM is the source file's name without its extension. */
void dump_text(struct unit *unit, const char *suffix, const char *text);
/* Writes STEM.NUMBER.STEP.ll, with the ISA before the number if the unit has one. */
void dump_module(struct unit *unit, unsigned number, const char *step);

#endif

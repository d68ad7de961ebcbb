/* A module as text: IR in, assembly out. */
#ifndef LOCKSTEP_TEXT_H
#define LOCKSTEP_TEXT_H

#include "support/unit.h"

/* Gives the unit a module, which its context owns. Returns false after an error. */
bool parse_module(struct unit *unit, const char *ir);
/* Returns text for the caller to free, or null after an error. */
char *emit_assembly(struct unit *unit);

#endif

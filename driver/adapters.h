/* The compilers that the installation under `prefix` has adapters for. */
#ifndef LOCKSTEP_ADAPTERS_H
#define LOCKSTEP_ADAPTERS_H

#include "flags.h"

word_list adapted_compilers(struct arena *arena, const char *prefix);

#endif

/* The source file among the arguments of `lockstep report` and `lockstep bind`. */
#ifndef LOCKSTEP_SOURCE_H
#define LOCKSTEP_SOURCE_H

#include "flags.h"

enum { EXIT_USAGE = 2 };

/* Exits with a message unless there is just one, and it can be read. */
char *find_source(word_list arguments);

#endif

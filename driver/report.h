/* `lockstep report`. */
#ifndef LOCKSTEP_DRIVER_REPORT_H
#define LOCKSTEP_DRIVER_REPORT_H

#include "flags.h"

/* `arguments` are a source file and the flags to compile it with. Returns whether it compiled. */
bool print_report(struct arena *arena, const char *prefix, word_list arguments);

#endif

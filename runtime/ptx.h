/* From sm_90 on, a launch can be set up while the one before it still runs, if its kernel begins
 * by waiting for that one. The instruction cannot stand in PTX that older GPUs load, so it is added
 * here. Both functions rely on the way in which LLVM lays PTX out. */
#ifndef LOCKSTEP_RUNTIME_PTX_H
#define LOCKSTEP_RUNTIME_PTX_H

#include <stdbool.h>

enum { FIRST_WAITING_ARCHITECTURE = 90 };

/* A copy in which each entry waits, for the caller to free. Null if there is no memory. */
char *lsi_add_waits(const char *ptx);
/* Whether the entry, in such a copy, reads nothing before its wait. */
bool lsi_can_start_early(const char *ptx, const char *symbol);

#endif

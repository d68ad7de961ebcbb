/* Runs the passes. */
#ifndef LOCKSTEP_DRIVER_H
#define LOCKSTEP_DRIVER_H

#include "pipeline/pipeline.h"

/* Gives a unit with no module yet; returns false if an option is bad. Close it in either case. */
bool open_unit(struct unit *unit, const struct lockstep_host *host, LLVMContextRef context);
void close_unit(struct unit *unit);
/* The unit does not own the module. */
void set_module(struct unit *unit, LLVMModuleRef module);

/* Compiles the unit's SPMD module, in place, for each of its targets. `list` is `passes`, or some
 * of them. Leaves only the line information that the host asks for. Returns false after errors. */
bool run_pipeline(struct unit *unit, const struct pass *list);

#endif

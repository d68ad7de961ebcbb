/* Building calls of the monitor, and the constants that they take. */
#ifndef LOCKSTEP_CHECK_CALLS_H
#define LOCKSTEP_CHECK_CALLS_H

#include "check/monitor/monitor.h"
#include "support/ir.h"

/* `name` is without MONITOR_PREFIX. */
void call_monitor(struct unit *unit, const char *name, LLVMValueRef *arguments, unsigned count);
/* A constant variable. A null field stands for its own address. */
LLVMValueRef add_record(struct unit *unit, LLVMValueRef *fields, unsigned count);
/* A struct place. `caller` is null, or the place of a call that leads to the function. */
LLVMValueRef add_place(struct unit *unit, LLVMValueRef inst, LLVMValueRef caller);

#endif

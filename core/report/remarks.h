/* The `report` option's output: docs/tuning.md describes it. */
#ifndef LOCKSTEP_REMARKS_H
#define LOCKSTEP_REMARKS_H

#include "support/unit.h"

/* Does nothing unless the unit makes the report. A remark that was made already is dropped, so
 * inlined copies of a function do not repeat themselves. */
void remark(struct unit *unit, LLVMValueRef place, const char *kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif

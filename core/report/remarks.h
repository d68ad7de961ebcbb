/* The `report` option's output: docs/report.md describes it. */
#ifndef LOCKSTEP_REMARKS_H
#define LOCKSTEP_REMARKS_H

#include "support/unit.h"

/* All but the kind may be left out. */
struct topic {
    const char *kind;
    /* What to change. */
    const char *advice;
    const char *variable;
    unsigned lanes;
};

/* Does nothing unless the unit makes the report. A remark that was made already is dropped, so
 * inlined copies of a function do not repeat themselves. */
void remark_on(struct unit *unit, LLVMValueRef place, struct topic topic, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define remark(unit, place, name, ...)                                                             \
    remark_on(unit, place, (struct topic){.kind = (name)}, __VA_ARGS__)
#define advise(unit, place, name, text, ...)                                                       \
    remark_on(unit, place, (struct topic){.kind = (name), .advice = (text)}, __VA_ARGS__)

#endif

/* Messages in GCC's own format. */
#ifndef LOCKSTEP_GCC_DIAGNOSTICS_H
#define LOCKSTEP_GCC_DIAGNOSTICS_H

#include "core.h"
#include "text.h"

namespace lockstep {

/* `function` may be null. */
void report(lockstep_severity severity, tree function, location_t location, const string &message);

/* For lockstep_host. The context is the module's `location_table`, or null. */
void report_for_core(void *context, lockstep_severity severity, lockstep_location where,
                     const char *message);

} // namespace lockstep

#endif

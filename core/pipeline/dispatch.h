/* Lets each entry pick, at run time, among versions of it for several x86-64 levels. */
#ifndef LOCKSTEP_DISPATCH_H
#define LOCKSTEP_DISPATCH_H

#include "options/options.h"
#include "pipeline/targets.h"

/* Hands each entry's name and users to a new declaration, and returns those names. */
name_list declare_dispatchers(struct unit *unit);
/* Names the entries in one target's copy of the module. */
void name_versions(struct unit *unit, name_list entries, const struct isa *isa);
/* Needs every version in the module, and the unit bound to the lowest target. */
void define_dispatchers(struct unit *unit, name_list entries, target_list targets);

#endif

/* Carries what GIMPLE forgets, which is where locals are declared and where jumps stand, from the
 * parser to the translator. Both travel as calls of functions that do not exist. */
#ifndef LOCKSTEP_GCC_ANNOUNCEMENTS_H
#define LOCKSTEP_GCC_ANNOUNCEMENTS_H

#include "gcc-api.h"

namespace lockstep {

/* Adds the calls to a function that has just been parsed, if it needs them. Returns whether it
 * does. */
bool add_announcements(tree function);
/* For the functions that GCC goes on to compile. */
void remove_announcements(cgraph_node *node);

/* A local or parameter shares a number with the statement that announces it. */
std::optional<unsigned> number_of_local(tree local);
std::optional<unsigned> announced_local(const gimple *statement);
bool announces_jump(const gimple *statement);

} // namespace lockstep

#endif

/* Whole functions: their signatures, blocks and jumps. */
#ifndef LOCKSTEP_GCC_FUNCTIONS_H
#define LOCKSTEP_GCC_FUNCTIONS_H

#include "module.h"

namespace lockstep {

/* Adds the function to the module, as an entry or as a copy. It must have no obstacle. */
void translate_function(module_writer &module, cgraph_node *node, bool is_entry);

} // namespace lockstep

#endif

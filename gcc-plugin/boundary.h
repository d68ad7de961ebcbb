/* The GIMPLE on GCC's side of calls into and out of the SPMD module. Only scalars and pointers
 * cross, so GCC alone needs to know how C passes anything else. */
#ifndef LOCKSTEP_GCC_BOUNDARY_H
#define LOCKSTEP_GCC_BOUNDARY_H

#include "text.h"

namespace lockstep {

/* A function that runs one call or assignment. It takes a pointer to the result unless that is a
 * scalar, then the statement's `thunk_inputs`: scalars as they are, others by pointer. */
struct thunk {
    string symbol;
    gimple *statement;
    tree caller;
};

/* The numbers of the operands that are not constants. Those stay in the thunk, since some
 * built-ins need them to. */
std::vector<unsigned> thunk_inputs(const gimple *statement);
/* The statement's function must still have its body. */
void define_thunk(const thunk &wanted);

string entry_symbol(tree function);
void forward_to_entry(cgraph_node *node);
void replace_with_trap(cgraph_node *node);

} // namespace lockstep

#endif

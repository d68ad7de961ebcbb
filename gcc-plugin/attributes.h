/* The `lockstep` attribute, and what it says of a declaration. */
#ifndef LOCKSTEP_GCC_ATTRIBUTES_H
#define LOCKSTEP_GCC_ATTRIBUTES_H

#include "text.h"

namespace lockstep {

void register_attributes();
/* Moves the annotations of a prototype's parameters to where its definition will find them. */
void remember_parameters(tree prototype);

bool has_attribute(tree decl, const char *name);
bool has_annotation(tree decl, const char *kind);
/* "uniform", "varying", "groupshared" or "local". */
const char *kind_of_local(tree local);
/* Reports annotations that contradict each other. */
void check_local(tree local);
/* Whether it is __spmd, a kernel or a lane function. */
bool is_annotated(tree function);
bool is_marker(tree function);

/* The attributes of docs/ir-contract.md, as IR. */
string annotations_of_definition(tree function, bool is_entry);
string annotations_of_declaration(tree function);

} // namespace lockstep

#endif

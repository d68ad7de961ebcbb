/* Makes the core's code fit into GCC's output. */
#ifndef LOCKSTEP_GCC_OUTPUT_H
#define LOCKSTEP_GCC_OUTPUT_H

#include "text.h"

namespace lockstep {

/* What the command line asks of all generated code, as IR. */
string code_generation_attributes();
std::vector<string> module_flags();

bool wants_line_table();
void write_assembly(FILE *out, string assembly);

} // namespace lockstep

#endif

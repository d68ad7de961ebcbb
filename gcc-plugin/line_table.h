/* Debug information for the core's assembly. */
#ifndef LOCKSTEP_GCC_LINE_TABLE_H
#define LOCKSTEP_GCC_LINE_TABLE_H

#include "text.h"

namespace lockstep {

/* Writes `assembly`, with a DWARF unit of its own in place of its .file and .loc directives. */
void write_with_line_table(FILE *out, const string &assembly);

} // namespace lockstep

#endif

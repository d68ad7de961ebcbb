/* All that depends on the processor that GCC compiles for. */
#ifndef LOCKSTEP_GCC_PROCESSOR_H
#define LOCKSTEP_GCC_PROCESSOR_H

#include "text.h"

namespace lockstep {

struct processor {
    /* Null where the core has no such target. */
    const char *triple;
    string cpu, features;
    bool names_isa;
};

processor describe_processor();

/* What the command line asks of all generated code, as IR. */
string code_generation_attributes();
std::vector<string> module_flags();

/* Whether a target built-in is one that GCC puts round arithmetic on an _Atomic float. */
bool manages_float_environment(tree builtin);

void write_assembly(FILE *out, string assembly);

} // namespace lockstep

#endif

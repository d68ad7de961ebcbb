/* All that depends on the processor that GCC compiles for. */
#ifndef LOCKSTEP_GCC_PROCESSOR_H
#define LOCKSTEP_GCC_PROCESSOR_H

#include "text.h"

namespace lockstep {

struct processor {
    /* Null where the core has no such target. */
    const char *triple;
    string cpu, features;
    bool names_isa = false;
    /* What its own flags ask of all generated code, as IR. */
    string attributes = {};
    std::vector<string> module_flags = {};
    /* Directives that go round the core's assembly. */
    const char *before_assembly = "", *after_assembly = "";
};

processor describe_processor();

/* Whether a target built-in is one that GCC puts round arithmetic on an _Atomic float. */
bool manages_float_environment(tree builtin);

} // namespace lockstep

#endif

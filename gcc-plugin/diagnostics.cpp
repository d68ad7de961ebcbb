#include "diagnostics.h"
#include "locations.h"

namespace lockstep {

void report(lockstep_severity severity, tree function, location_t location, const string &message) {
    /* GCC takes its "In function" line from here. */
    tree outer = std::exchange(current_function_decl, function);
    if (severity == LOCKSTEP_ERROR)
        error_at(location, "%s", message.c_str());
    else
        inform(location, "%s", message.c_str());
    current_function_decl = outer;
}

void report_for_core(void *context, lockstep_severity severity, lockstep_location where,
                     const char *message) {
    const auto *table = static_cast<const location_table *>(context);
    location_table::origin origin = {NULL_TREE, UNKNOWN_LOCATION};
    if (table && where.file) origin = table->find(where.file, where.line, where.column);
    report(severity, origin.function, origin.location, message);
}

} // namespace lockstep

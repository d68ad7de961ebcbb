/* A plugin that only the build uses: it prints a whole file as IR for no particular target. That
 * is how the math library and check=on's monitor are compiled where there is no Clang. */
#include "core.h"
#include "functions.h"

namespace lockstep {
namespace {

void print_library(void *, void *) {
    if (seen_error()) return;
    selection selected;
    module_writer module(selected, true);
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION(node) translate_function(module, node, false);
    if (!module.thunks.empty()) error("the library has an operation that only GCC can compile");
    fputs(module.finish("wasm64").c_str(), stdout);
    /* GCC would go on to miss the bodies of the always_inline functions in other files. */
    exit(seen_error() ? FATAL_EXIT_CODE : SUCCESS_EXIT_CODE);
}

} // namespace
} // namespace lockstep

LOCKSTEP_EXPORT int plugin_is_GPL_compatible;

LOCKSTEP_EXPORT int plugin_init(plugin_name_args *plugin, plugin_gcc_version * /*version*/) {
    register_callback(plugin->base_name, PLUGIN_ALL_IPA_PASSES_START, lockstep::print_library,
                      nullptr);
    return 0;
}

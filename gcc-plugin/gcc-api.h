/* GCC's headers in the order that they need, and every difference between its versions. Only
 * symbols that cc1, cc1plus and lto1 all have may be used, or the adapter would not load there. */
#ifndef LOCKSTEP_GCC_API_H
#define LOCKSTEP_GCC_API_H

/* GCC poisons names that these use. */
#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// clang-format off
#include <gcc-plugin.h>
#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <tree.h>
#include <gimple.h>
#include <ssa.h>
#include <cgraph.h>
#include <diagnostic.h>
#include <alias.h>
#include <attribs.h>
#include <builtins.h>
#include <calls.h>
#include <cfgcleanup.h>
#include <cfgloop.h>
#include <file-prefix-map.h>
#include <flags.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-walk.h>
#include <internal-fn.h>
#include <langhooks.h>
#include <memmodel.h>
#include <output.h>
#include <stor-layout.h>
#include <toplev.h>
#include <tree-cfg.h>
#include <tree-dfa.h>
#include <tree-iterator.h>
#include <varasm.h>
// clang-format on

namespace lockstep {

inline attribute_spec declaration_attribute(const char *name, int fewest_arguments,
                                            int most_arguments,
                                            decltype(attribute_spec::handler) handler) {
#if BUILDING_GCC_MAJOR >= 8
    return {name, fewest_arguments, most_arguments, true, false, false, false, handler, nullptr};
#else
#error "Lockstep needs a newer GCC"
#endif
}

} // namespace lockstep

#endif

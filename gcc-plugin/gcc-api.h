/* GCC's headers in the order that they need. Only symbols that cc1, cc1plus and lto1 all have may
 * be used, or the adapter would not load there. */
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

#endif

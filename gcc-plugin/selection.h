/* Picks the functions that get an entry, and those that SPMD code gets a copy of. */
#ifndef LOCKSTEP_GCC_SELECTION_H
#define LOCKSTEP_GCC_SELECTION_H

#include "obstacles.h"

namespace lockstep {

class selection {
  public:
    /* Reports each entry that cannot be translated. */
    selection();

    /* Null if the call must go to the host's function. */
    cgraph_node *copied_callee(const gcall *call);

    std::vector<cgraph_node *> entries, copies;
    /* SPMD functions that ordinary code cannot reach. */
    std::vector<cgraph_node *> unreached;

  private:
    struct facts {
        bool is_spmd;
        std::optional<obstacle> blocked_by;
        bool is_reached = false, is_copied = false;
    };

    facts &facts_of(cgraph_node *node);
    void reach(cgraph_node *node);
    void follow_calls(cgraph_node *node);

    std::unordered_map<cgraph_node *, facts> known;
    std::vector<cgraph_node *> ordinary_queue, spmd_queue;
};

} // namespace lockstep

#endif

/* One function's instructions while they are written, and the values of its GIMPLE. */
#ifndef LOCKSTEP_GCC_WRITER_H
#define LOCKSTEP_GCC_WRITER_H

#include "module.h"

namespace lockstep {

/* An operation, with its operands' values at the time that it ran. */
struct operation {
    tree_code code;
    tree type;
    std::vector<tree> operands;
    std::vector<value> values = {};
};

class writer {
  public:
    writer(module_writer &module, tree function);

    /* Later instructions get this location, if it is a known one. */
    void move_to(location_t location);

    template <class... Parts> value emit(const string &type, const Parts &...parts) {
        value result = {type, cat("%v", serial++)};
        act(result.text, " = ", parts...);
        return result;
    }
    /* Writes an instruction that has no result. */
    template <class... Parts> void act(const Parts &...parts) {
        body += cat("  ", parts..., ", !dbg ", location, "\n");
    }
    /* Calls llvm.NAME. LLVM's parser declares it. */
    value intrinsic(const string &type, const string &name, const std::vector<value> &arguments,
                    const string &flags = "");
    /* Makes an alloca in the first block. */
    string allocate(const string &type, unsigned alignment);
    string new_label();
    void start_block(const string &label);
    string text() const { return allocas + body; }

    module_writer &module;
    tree function;
    string scope;
    /* The addresses of locals and parameters. */
    std::unordered_map<tree, string> locals;
    std::unordered_map<tree, value> ssa_names;
    /* Those of GCC's temporaries that have been assigned in the current block. */
    std::map<tree, value> temporaries;
    /* The SSA names that may be part of an address. */
    std::unordered_map<tree, operation> offsets;

  private:
    string allocas, body, location, function_location;
    unsigned serial = 0;
};

} // namespace lockstep

#endif

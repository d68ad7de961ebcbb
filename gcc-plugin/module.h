/* The SPMD module while it is written: its globals, declarations and metadata. */
#ifndef LOCKSTEP_GCC_MODULE_H
#define LOCKSTEP_GCC_MODULE_H

#include "boundary.h"
#include "locations.h"
#include "selection.h"

namespace lockstep {

class module_writer {
  public:
    /* A library defines its own functions and constants, which otherwise are the host's. */
    explicit module_writer(selection &selected, bool is_library = false)
        : selected(selected), locations(metadata), is_library(is_library) {}

    bool exports(tree function) const { return is_library && TREE_PUBLIC(function); }
    string copy_symbol(tree function) const;

    /* The address of a string literal, or of a variable or function of the host's. GCC is told to
     * keep the symbol. */
    string address_of(tree object);
    /* The address of `text` and a null character. */
    string address_of_text(const string &text);
    /* Declares a function unless its symbol is taken, and returns its address. */
    string declare(const string &symbol, const string &result, const string &rest);
    /* The access tag for a scalar, with a comma before it; empty if it may alias anything. */
    string alias_tag(tree reference);
    string finish(const char *triple);

    selection &selected;
    metadata_table metadata;
    location_table locations;
    std::vector<thunk> thunks;
    string definitions;

  private:
    string declare_function(tree decl);
    string private_bytes(const string &bytes, unsigned alignment);
    void write_variable(const string &name, tree decl);

    bool is_library;
    std::unordered_set<string> symbols;
    std::unordered_map<string, string> strings;
    std::vector<std::pair<string, tree>> unwritten_variables;
    string declarations;
};

/* The attributes for what a function is declared to do, each with a space before it. */
string effects_of(tree function);
/* The attribute that a scalar needs as an argument in the C calling convention. */
const char *extension_of(tree type);

} // namespace lockstep

#endif

/* The module's metadata. Source locations go out as debug locations, and come back in messages. */
#ifndef LOCKSTEP_GCC_LOCATIONS_H
#define LOCKSTEP_GCC_LOCATIONS_H

#include "text.h"

namespace lockstep {

class metadata_table {
  public:
    /* Both return a reference, such as "!3". Equal nodes are written once. */
    string node(const string &contents);
    string distinct_node(const string &contents);

    string text;

  private:
    std::unordered_map<string, string> references;
    unsigned count = 0;
};

class location_table {
  public:
    struct origin {
        tree function;
        location_t location;
    };

    explicit location_table(metadata_table &metadata);

    /* Returns the scope for the locations in one definition of `function`. */
    string open_scope(tree function);
    string describe(tree function, const string &scope, location_t location);
    /* The nearest location at or after this place that has been described. */
    origin find(const char *file, unsigned line, unsigned column) const;

    string compile_unit;

  private:
    string file_node(const char *name);
    expanded_location remember(tree function, location_t location);

    metadata_table &metadata;
    std::map<std::tuple<string, unsigned, unsigned>, origin> origins;
};

} // namespace lockstep

#endif

#include "locations.h"

namespace lockstep {

string metadata_table::node(const string &contents) {
    auto [entry, is_new] = references.try_emplace(contents);
    if (is_new) {
        entry->second = cat("!", count++);
        text += cat(entry->second, " = ", contents, "\n");
    }
    return entry->second;
}

string metadata_table::distinct_node(const string &contents) {
    string reference = cat("!", count++);
    text += cat(reference, " = distinct ", contents, "\n");
    return reference;
}

/* NoDebug keeps LLVM from writing debug sections, which would clash with GCC's. */
location_table::location_table(metadata_table &metadata) : metadata(metadata) {
    compile_unit = metadata.distinct_node(
        cat("!DICompileUnit(language: DW_LANG_C11, file: ", file_node(main_input_filename),
            ", emissionKind: NoDebug)"));
}

string location_table::file_node(const char *name) {
    return metadata.node(cat("!DIFile(filename: ", in_quotes(name), ", directory: \"\")"));
}

expanded_location location_table::remember(tree function, location_t location) {
    location = linemap_resolve_location(line_table, location, LRK_MACRO_EXPANSION_POINT, nullptr);
    expanded_location place = expand_location(location);
    if (!place.file) place.file = main_input_filename;
    if (place.column > UINT16_MAX) place.column = 0;
    /* Without its block, which may be freed, and of which GCC would print an inlining history. */
    origins.try_emplace({place.file, place.line, place.column},
                        origin{function, LOCATION_LOCUS(location)});
    return place;
}

string location_table::open_scope(tree function) {
    expanded_location place = remember(function, DECL_SOURCE_LOCATION(function));
    return metadata.distinct_node(cat("!DISubprogram(name: ", in_quotes(source_name(function)),
                                      ", file: ", file_node(place.file), ", line: ", place.line,
                                      ", type: ", metadata.node("!DISubroutineType(types: !{})"),
                                      ", spFlags: DISPFlagDefinition, unit: ", compile_unit, ")"));
}

string location_table::describe(tree function, const string &scope, location_t location) {
    expanded_location place = remember(function, location);
    string inner = scope;
    if (place.file != DECL_SOURCE_FILE(function))
        inner = metadata.node(cat("!DILexicalBlockFile(scope: ", scope,
                                  ", file: ", file_node(place.file), ", discriminator: 0)"));
    return metadata.node(
        cat("!DILocation(line: ", place.line, ", column: ", place.column, ", scope: ", inner, ")"));
}

location_table::origin location_table::find(const char *file, unsigned line,
                                            unsigned column) const {
    auto found = origins.lower_bound({file, line, column});
    if (found == origins.end() || std::get<0>(found->first) != file)
        return {NULL_TREE, UNKNOWN_LOCATION};
    return found->second;
}

} // namespace lockstep

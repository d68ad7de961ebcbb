#include "attributes.h"
#include "annotation_rules.h"
#include "types.h"

namespace lockstep {
namespace {

/* Its arguments are a kind and a parameter's position. No user can spell a name with a space. */
constexpr const char *parameter_attribute = "lockstep parameter";
constexpr const char *kinds_of_locals[] = {"uniform", "varying", "groupshared"};

std::string_view kind_in(tree arguments) { return TREE_STRING_POINTER(TREE_VALUE(arguments)); }

/* The arguments of the first attribute `name` of that kind which `accepts` them. */
template <class Test>
tree find_attribute(tree decl, const char *name, const char *kind, Test accepts) {
    for (tree found = lookup_attribute(name, DECL_ATTRIBUTES(decl)); found;
         found = lookup_attribute(name, TREE_CHAIN(found)))
        if (kind_in(TREE_VALUE(found)) == kind && accepts(TREE_VALUE(found)))
            return TREE_VALUE(found);
    return NULL_TREE;
}

tree number_in(tree arguments) { return TREE_VALUE(TREE_CHAIN(arguments)); }

annotated subject_of(tree decl) {
    if (TREE_CODE(decl) == FUNCTION_DECL) return ON_FUNCTION;
    if (TREE_CODE(decl) == PARM_DECL) return ON_PARAMETER;
    if (!VAR_P(decl) || !current_function_decl || DECL_EXTERNAL(decl)) return ON_OTHER;
    return TREE_STATIC(decl) ? ON_STATIC_LOCAL : ON_LOCAL;
}

tree check_attribute(tree *decl, tree, tree arguments, int, bool *is_dropped) {
    tree kind = TREE_VALUE(arguments);
    gang_argument gang = !TREE_CHAIN(arguments)                   ? NO_GANG
                         : tree_fits_shwi_p(number_in(arguments)) ? CONSTANT_GANG
                                                                  : BAD_GANG;
    const char *misuse = misuse_of_annotation(
        TREE_CODE(kind) == STRING_CST ? TREE_STRING_POINTER(kind) : "", subject_of(*decl), gang);
    *is_dropped = misuse;
    if (misuse) error_at(DECL_SOURCE_LOCATION(*decl), "%s", misuse);
    return NULL_TREE;
}

std::vector<tree> parameters_of(tree function) {
    std::vector<tree> parameters;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        parameters.push_back(parameter);
    return parameters;
}

bool parameter_is(tree function, size_t position, tree parameter, const char *kind) {
    return has_annotation(parameter, kind) ||
           find_attribute(function, parameter_attribute, kind, [&](tree arguments) {
               return tree_to_uhwi(number_in(arguments)) == position;
           });
}

bool local_is(tree local, const char *kind) {
    if (TREE_CODE(local) != PARM_DECL) return has_annotation(local, kind);
    std::vector<tree> all = parameters_of(DECL_CONTEXT(local));
    size_t position = std::find(all.begin(), all.end(), local) - all.begin();
    return parameter_is(DECL_CONTEXT(local), position, local, kind);
}

/* Empty unless it is a lane function that can have vector variants. */
string lane_letters(tree function) {
    tree result = TREE_TYPE(TREE_TYPE(function));
    if (stdarg_p(TREE_TYPE(function)) || (!VOID_TYPE_P(result) && !is_scalar(result))) return "";
    string letters;
    bool has_varying = false;
    for (tree parameter : parameters_of(function)) {
        if (!is_scalar(TREE_TYPE(parameter))) return "";
        has_varying |= parameter_is(function, letters.size(), parameter, "varying");
        letters += parameter_is(function, letters.size(), parameter, "uniform") ? 'u' : 'v';
    }
    return has_varying ? letters : "";
}

} // namespace

void register_attributes() {
    /* It takes one or two arguments, and stands on a declaration. */
    static const attribute_spec spec = {"lockstep",      1,      2, true, false, false, false,
                                        check_attribute, nullptr};
    register_attribute(&spec);
}

void remember_parameters(tree prototype) {
    std::vector<tree> parameters = parameters_of(prototype);
    for (size_t i = 0; i < parameters.size(); i++)
        for (const char *kind : {"uniform", "varying"}) {
            if (!has_annotation(parameters[i], kind)) continue;
            tree arguments = tree_cons(NULL_TREE, build_string(strlen(kind) + 1, kind),
                                       build_tree_list(NULL_TREE, size_int(i)));
            DECL_ATTRIBUTES(prototype) = tree_cons(get_identifier(parameter_attribute), arguments,
                                                   DECL_ATTRIBUTES(prototype));
        }
}

bool has_attribute(tree decl, const char *name) {
    return lookup_attribute(name, DECL_ATTRIBUTES(decl));
}

bool has_annotation(tree decl, const char *kind) {
    return find_attribute(decl, "lockstep", kind, [](tree) { return true; });
}

const char *kind_of_local(tree local) {
    for (const char *kind : kinds_of_locals)
        if (local_is(local, kind)) return kind;
    return "local";
}

void check_local(tree local) {
    std::string_view first = kind_of_local(local);
    for (const char *kind : kinds_of_locals)
        if (kind != first && local_is(local, kind))
            error_at(
                DECL_SOURCE_LOCATION(local), "%s",
                cat("'", source_name(local), "' cannot be both '__", first, "' and '__", kind, "'")
                    .c_str());
}

bool is_annotated(tree function) {
    return has_annotation(function, "spmd") || has_annotation(function, "kernel") ||
           !lane_letters(function).empty();
}

bool is_marker(tree function) { return is_marker_name(source_name(function).c_str()); }

string annotations_of_declaration(tree function) {
    string letters = lane_letters(function);
    return letters.empty() ? "" : cat(" \"lockstep-lanes\"=", in_quotes(letters));
}

string annotations_of_definition(tree function, bool is_entry) {
    string lanes = annotations_of_declaration(function);
    string text = cat(" \"lockstep-name\"=", in_quotes(source_name(function)), lanes);
    if (has_annotation(function, "spmd")) text += " \"lockstep-spmd\"";
    if (has_annotation(function, "kernel")) text += " \"lockstep-kernel\"";
    if (tree gang = find_attribute(function, "lockstep", "spmd",
                                   [](tree arguments) { return TREE_CHAIN(arguments); }))
        text += cat(" \"lockstep-gang\"=\"", tree_to_shwi(number_in(gang)), "\"");
    if (is_entry) text += " \"lockstep-entry\"";
    if (is_entry && !lanes.empty() && TREE_PUBLIC(function) && !DECL_EXTERNAL(function))
        text += cat(" \"lockstep-symbol\"=", in_quotes(symbol_name(function)));
    return text;
}

} // namespace lockstep

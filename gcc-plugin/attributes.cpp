#include "attributes.h"
#include "types.h"

namespace lockstep {
namespace {

/* Its arguments are a kind and a parameter's position. No user can spell a name with a space. */
constexpr const char *parameter_attribute = "lockstep parameter";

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

bool is_automatic(tree decl) {
    return VAR_P(decl) && current_function_decl && !TREE_STATIC(decl) && !DECL_EXTERNAL(decl);
}

const char *misuse_of(tree decl, tree arguments) {
    if (TREE_CODE(TREE_VALUE(arguments)) != STRING_CST) return "unknown Lockstep annotation";
    std::string_view kind = kind_in(arguments);
    if (TREE_CHAIN(arguments) && (kind != "spmd" || !tree_fits_shwi_p(number_in(arguments))))
        return "the size of a gang must be an integer constant";
    if (kind == "spmd" || kind == "kernel")
        return TREE_CODE(decl) == FUNCTION_DECL ? nullptr
                                                : "__spmd and __kernel apply only to functions";
    if (kind == "uniform" || kind == "varying")
        return is_automatic(decl) || TREE_CODE(decl) == PARM_DECL
                   ? nullptr
                   : "__uniform and __varying apply only to automatic locals and parameters";
    if (kind == "groupshared")
        return is_automatic(decl) ? nullptr : "__groupshared applies only to automatic locals";
    return "unknown Lockstep annotation";
}

tree check_attribute(tree *decl, tree, tree arguments, int, bool *is_dropped) {
    if (const char *misuse = misuse_of(*decl, arguments)) {
        error_at(DECL_SOURCE_LOCATION(*decl), "%s", misuse);
        *is_dropped = true;
    }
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

bool is_lane_function(tree function) {
    std::vector<tree> parameters = parameters_of(function);
    for (size_t i = 0; i < parameters.size(); i++)
        if (parameter_is(function, i, parameters[i], "varying")) return true;
    return false;
}

/* Empty unless the function can have vector variants. */
string lane_letters(tree function) {
    tree result = TREE_TYPE(TREE_TYPE(function));
    if (!is_lane_function(function) || stdarg_p(TREE_TYPE(function))) return "";
    if (!VOID_TYPE_P(result) && !is_scalar(result)) return "";
    string letters;
    for (tree parameter : parameters_of(function)) {
        if (!is_scalar(TREE_TYPE(parameter))) return "";
        letters += parameter_is(function, letters.size(), parameter, "uniform") ? 'u' : 'v';
    }
    return letters;
}

} // namespace

void register_attributes() {
    static const attribute_spec spec = declaration_attribute("lockstep", 1, 2, check_attribute);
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
    for (const char *kind : {"groupshared", "uniform", "varying"})
        if (local_is(local, kind)) return kind;
    return "local";
}

bool is_annotated(tree function) {
    return has_annotation(function, "spmd") || has_annotation(function, "kernel") ||
           is_lane_function(function);
}

bool is_marker(tree function) {
    string name = source_name(function);
    return starts_with(name, "__lockstep_") && !starts_with(name, "__lockstep_plain_");
}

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

#include "announcements.h"
#include "attributes.h"

namespace lockstep {
namespace {

constexpr const char *local_name = "lockstep.local", *jump_name = "lockstep.jump";
/* Unlike a DECL_UID, it follows a local into the function that OpenMP cuts out of its own. */
constexpr const char *number_attribute = "lockstep number";

struct survey {
    bool calls_marker = false;
    std::vector<tree> scopes;
    std::vector<tree *> jumps;
    /* Nothing runs at the start of a switch's body, so its locals are announced before it. */
    std::unordered_map<tree, tree *> switch_of_scope;
};

tree visit(tree *slot, int *, void *data) {
    survey &found = *static_cast<survey *>(data);
    switch (TREE_CODE(*slot)) {
    case BIND_EXPR: found.scopes.push_back(*slot); break;
    case SWITCH_STMT: found.switch_of_scope[expr_single(TREE_OPERAND(*slot, 1))] = slot; break;
    case BREAK_STMT:
    case GOTO_EXPR:
    case RETURN_EXPR: found.jumps.push_back(slot); break;
    /* GCC does not show nested functions to plugins, and those with markers must be refused. */
    case DECL_EXPR:
        if (tree decl = DECL_EXPR_DECL(*slot);
            TREE_CODE(decl) == FUNCTION_DECL && decl_function_context(decl)) {
            survey nested;
            walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), visit, &nested);
            found.calls_marker |= nested.calls_marker;
        }
        break;
    case CALL_EXPR:
        if (tree callee = get_callee_fndecl(*slot); callee && is_marker(callee)) {
            found.calls_marker = true;
            /* Under -fexceptions, a call that may throw would end its block. */
            TREE_NOTHROW(callee) = true;
        }
        break;
    default: break;
    }
    return NULL_TREE;
}

std::vector<tree> locals_in(tree chain) {
    std::vector<tree> locals;
    for (tree decl = chain; decl; decl = DECL_CHAIN(decl))
        if ((VAR_P(decl) || TREE_CODE(decl) == PARM_DECL) && DECL_NAME(decl) &&
            !is_global_var(decl))
            locals.push_back(decl);
    return locals;
}

bool has_annotated_local(tree chain) {
    std::vector<tree> locals = locals_in(chain);
    return std::any_of(locals.begin(), locals.end(),
                       [](tree local) { return strcmp(kind_of_local(local), "local") != 0; });
}

tree declare(const char *name) {
    tree decl = build_fn_decl(
        name, build_function_type_list(void_type_node, unsigned_type_node, NULL_TREE));
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    return decl;
}

tree call_of(tree callee, location_t location, unsigned argument) {
    return build_call_expr_loc(location, callee, 1, build_int_cst(unsigned_type_node, argument));
}

/* Splicing statement lists instead would free slots that the survey points to. */
void put_before(tree *slot, tree statement) {
    *slot = build2(COMPOUND_EXPR, void_type_node, statement, *slot);
    TREE_SIDE_EFFECTS(*slot) = true;
}

/* The start of a scope lies in the same foreach bodies as its declarations, and unlike them it
 * cannot be jumped over from inside. A VLA has no address yet: the translator announces it. */
void announce_locals(tree *slot, tree callee, tree chain) {
    tree list = NULL_TREE;
    for (tree local : locals_in(chain)) {
        check_local(local);
        DECL_ATTRIBUTES(local) = tree_cons(get_identifier(number_attribute),
                                           build_tree_list(NULL_TREE, size_int(DECL_UID(local))),
                                           DECL_ATTRIBUTES(local));
        append_to_statement_list(call_of(callee, DECL_SOURCE_LOCATION(local), DECL_UID(local)),
                                 &list);
    }
    if (list) put_before(slot, list);
}

bool calls(const gimple *statement, const char *name) {
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), name);
}

} // namespace

bool add_announcements(tree function) {
    survey found;
    tree *body = &DECL_SAVED_TREE(function);
    walk_tree_without_duplicates(body, visit, &found);
    bool is_spmd = found.calls_marker || is_annotated(function);
    if (!is_spmd && !has_annotated_local(DECL_ARGUMENTS(function)) &&
        std::none_of(found.scopes.begin(), found.scopes.end(),
                     [](tree scope) { return has_annotated_local(BIND_EXPR_VARS(scope)); }))
        return false;
    /* The hooks take the function's address, which would ask for an entry. */
    if (is_spmd) DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(function) = true;

    tree local = declare(local_name), jump = declare(jump_name);
    if (found.calls_marker)
        for (tree *slot : found.jumps) put_before(slot, call_of(jump, EXPR_LOCATION(*slot), 0));
    for (tree scope : found.scopes) {
        auto owner = found.switch_of_scope.find(scope);
        announce_locals(owner == found.switch_of_scope.end() ? &BIND_EXPR_BODY(scope)
                                                             : owner->second,
                        local, BIND_EXPR_VARS(scope));
    }
    announce_locals(TREE_CODE(*body) == BIND_EXPR ? &BIND_EXPR_BODY(*body) : body, local,
                    DECL_ARGUMENTS(function));
    return true;
}

void remove_announcements(cgraph_node *node) {
    for (cgraph_edge *edge = node->callees, *next; edge; edge = next) {
        next = edge->next_callee;
        if (!announced_local(edge->call_stmt) && !announces_jump(edge->call_stmt)) continue;
        gimple_stmt_iterator position = gsi_for_stmt(edge->call_stmt);
        cgraph_edge::remove(edge);
        push_cfun(node->get_fun());
        gsi_remove(&position, true);
        pop_cfun();
    }
}

std::optional<unsigned> number_of_local(tree local) {
    tree found = lookup_attribute(number_attribute, DECL_ATTRIBUTES(local));
    if (!found) return std::nullopt;
    return tree_to_uhwi(TREE_VALUE(TREE_VALUE(found)));
}

std::optional<unsigned> announced_local(const gimple *statement) {
    if (!calls(statement, local_name)) return std::nullopt;
    return tree_to_uhwi(gimple_call_arg(statement, 0));
}

bool announces_jump(const gimple *statement) { return calls(statement, jump_name); }

} // namespace lockstep

#include "selection.h"
#include "attributes.h"
#include "diagnostics.h"
#include "types.h"

namespace lockstep {
namespace {

bool has_body(cgraph_node *node) {
    return node->has_gimple_body_p() && node->get_fun() && node->get_fun()->cfg;
}

bool calls_marker(cgraph_node *node) {
    for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee)
        if (is_marker(edge->callee->decl)) return true;
    return false;
}

/* Not `force_output`, which every static function has at -O0. */
bool is_root(cgraph_node *node) {
    tree decl = node->decl;
    return (TREE_PUBLIC(decl) && !DECL_EXTERNAL(decl)) || node->address_taken ||
           DECL_PRESERVE_P(decl) || DECL_STATIC_CONSTRUCTOR(decl) || DECL_STATIC_DESTRUCTOR(decl);
}

bool is_replaceable(tree decl) {
    /* The C library's headers give some functions inline bodies, which hide their meaning. */
    if (DECL_EXTERNAL(decl)) return fndecl_built_in_p(decl);
    /* GCC's default would make every external helper in a shared library run lane by lane. */
    bool interposes =
        global_options_set.x_flag_semantic_interposition && flag_semantic_interposition;
    return DECL_WEAK(decl) || has_attribute(decl, "ifunc") ||
           (interposes && decl_replaceable_p(decl, true));
}

bool passes_as(tree given, tree wanted) {
    if (is_scalar(given) || is_scalar(wanted))
        return is_scalar(given) && is_scalar(wanted) && is_floating(given) == is_floating(wanted);
    return int_size_in_bytes(given) == int_size_in_bytes(wanted);
}

/* A call without a prototype, or through a cast, need not agree with the definition. */
bool fits(const gcall *call, tree callee) {
    tree parameter = DECL_ARGUMENTS(callee), result = gimple_call_lhs(call);
    if (gimple_call_num_args(call) != static_cast<unsigned>(list_length(parameter))) return false;
    for (unsigned i = 0; parameter; parameter = DECL_CHAIN(parameter), i++)
        if (!passes_as(TREE_TYPE(gimple_call_arg(call, i)), TREE_TYPE(parameter))) return false;
    return !result || passes_as(TREE_TYPE(DECL_RESULT(callee)), TREE_TYPE(result));
}

} // namespace

selection::selection() {
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION(node) {
        if (is_root(node)) reach(node);
    }
    while (!ordinary_queue.empty() || !spmd_queue.empty()) {
        bool is_spmd = !spmd_queue.empty();
        std::vector<cgraph_node *> &queue = is_spmd ? spmd_queue : ordinary_queue;
        node = queue.back();
        queue.pop_back();
        if (is_spmd)
            follow_calls(node);
        else
            for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee)
                reach(edge->callee);
    }
    FOR_EACH_DEFINED_FUNCTION(node) {
        if (has_body(node) && facts_of(node).is_spmd && !facts_of(node).is_reached)
            unreached.push_back(node);
    }
    std::sort(entries.begin(), entries.end(),
              [](cgraph_node *a, cgraph_node *b) { return a->order < b->order; });
    for (cgraph_node *entry : entries)
        if (const std::optional<obstacle> &found = facts_of(entry).blocked_by)
            report(LOCKSTEP_ERROR, entry->decl, found->location,
                   cat(found->what, " cannot be used in SPMD function '", source_name(entry->decl),
                       "'; move it to a function of its own, which then runs once for each lane"));
}

selection::facts &selection::facts_of(cgraph_node *node) {
    auto found = known.find(node);
    if (found != known.end()) return found->second;
    bool is_spmd = is_annotated(node->decl) || calls_marker(node);
    push_cfun(node->get_fun());
    std::optional<obstacle> blocked_by = find_obstacle(cfun, is_spmd);
    pop_cfun();
    facts &about = known.emplace(node, facts{is_spmd, blocked_by}).first->second;
    /* <immintrin.h> and its like wrap each intrinsic in such a function. */
    for (cgraph_edge *edge = node->callees; edge && !is_spmd && !about.blocked_by;
         edge = edge->next_callee) {
        if (!has_attribute(edge->callee->decl, "always_inline") || !has_body(edge->callee))
            continue;
        const std::optional<obstacle> &inner = facts_of(edge->callee).blocked_by;
        if (inner && inner->what == target_intrinsic) about.blocked_by = inner;
    }
    return about;
}

void selection::reach(cgraph_node *node) {
    node = node->ultimate_alias_target();
    if (!has_body(node)) return;
    facts &about = facts_of(node);
    if (std::exchange(about.is_reached, true)) return;
    if (about.is_spmd) entries.push_back(node);
    (about.is_spmd ? spmd_queue : ordinary_queue).push_back(node);
}

void selection::follow_calls(cgraph_node *node) {
    for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee) {
        cgraph_node *copied = copied_callee(edge->call_stmt);
        if (!copied) {
            reach(edge->callee);
        } else if (!std::exchange(facts_of(copied).is_copied, true)) {
            copies.push_back(copied);
            spmd_queue.push_back(copied);
        }
    }
}

cgraph_node *selection::copied_callee(const gcall *call) {
    tree decl = gimple_call_fndecl(call);
    cgraph_node *node = decl ? cgraph_node::get(decl) : nullptr;
    if (!node) return nullptr;
    node = node->ultimate_alias_target();
    if (!has_body(node) || !fits(call, node->decl)) return nullptr;
    const facts &about = facts_of(node);
    return about.blocked_by || is_replaceable(decl) ? nullptr : node;
}

} // namespace lockstep

#include "functions.h"
#include "announcements.h"
#include "attributes.h"
#include "callees.h"
#include "constants.h"
#include "operands.h"
#include "operations.h"
#include "output.h"
#include "types.h"

namespace lockstep {
namespace {

/* A wider range of case values is tested before the switch. */
constexpr unsigned widest_listed_range = 64;

string label_of(basic_block block) { return cat("block", block->index); }

/* Source order, but with every block after its dominators: GCC puts a loop's test below its body.
 * Blocks that only unwinding reaches are left out. */
std::vector<basic_block> ordered_blocks() {
    std::unordered_set<basic_block> unplaced;
    for (std::vector<basic_block> stack = {ENTRY_BLOCK_PTR_FOR_FN(cfun)}; !stack.empty();) {
        basic_block block = stack.back();
        stack.pop_back();
        for (edge leaving : block->succs)
            if (!(leaving->flags & EDGE_EH) && unplaced.insert(leaving->dest).second)
                stack.push_back(leaving->dest);
    }
    calculate_dominance_info(CDI_DOMINATORS);
    std::vector<basic_block> order;
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        auto placed = static_cast<ptrdiff_t>(order.size());
        for (basic_block up = block; unplaced.erase(up);
             up = get_immediate_dominator(CDI_DOMINATORS, up))
            order.push_back(up);
        std::reverse(order.begin() + placed, order.end());
    }
    free_dominance_info(CDI_DOMINATORS);
    return order;
}

class function_translator {
  public:
    function_translator(module_writer &module, tree function);
    string translate(bool is_entry);

  private:
    string take_parameters();
    void announce(tree local, const string &address);
    void declare(tree local);
    void translate_block(basic_block block);
    void translate_statement(gimple *statement);
    void translate_condition(gcond *condition);
    void translate_switch(gswitch *choice);
    void translate_return(greturn *statement);

    writer out;
    tree result_type;
    /* OpenMP makes private copies of locals. */
    std::unordered_map<unsigned, std::vector<tree>> locals_by_number;
    /* From the pointer that GCC keeps for each VLA to the VLA, once that has been announced. */
    std::unordered_map<tree, tree> awaited_arrays;
    /* Where the `break`, `goto` or `return` that ends the current block stands. */
    location_t jump_location = UNKNOWN_LOCATION;
};

function_translator::function_translator(module_writer &module, tree function)
    : out(module, function), result_type(TREE_TYPE(DECL_RESULT(function))) {
    auto add = [&](tree local) {
        if (std::optional<unsigned> number = number_of_local(local))
            locals_by_number[*number].push_back(local);
    };
    for (tree local : cfun->local_decls) add(local);
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        add(parameter);
}

string function_translator::take_parameters() {
    string list;
    if (!VOID_TYPE_P(result_type) && !is_scalar(result_type))
        list = cat("ptr ", result_attributes(result_type), " %result");
    unsigned position = 0;
    for (tree parameter = DECL_ARGUMENTS(out.function); parameter;
         parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);
        string name = cat("%parameter", position++);
        if (!is_scalar(type)) {
            append_item(list, cat("ptr ", by_value_attributes(type), " ", name));
            out.locals[parameter] = name;
            continue;
        }
        bool is_restrict = POINTER_TYPE_P(type) && TYPE_RESTRICT(type);
        append_item(list, cat(register_type(type), is_restrict ? " noalias " : " ", name));
        out.move_to(DECL_SOURCE_LOCATION(parameter));
        assign(out, parameter, {register_type(type), name});
    }
    return list;
}

void function_translator::announce(tree local, const string &address) {
    string text = cat("lockstep:", kind_of_local(local), ":", source_name(local));
    value null = {"ptr", "null"};
    out.intrinsic(
        "void", "var.annotation.p0.p0",
        {{"ptr", address}, {"ptr", out.module.address_of_text(text)}, null, {"i32", "0"}, null});
}

void function_translator::declare(tree local) {
    /* GCC may have made a constant one static. */
    if (is_global_var(local)) return;
    if (!DECL_HAS_VALUE_EXPR_P(local))
        announce(local, place_of(out, local).address);
    else if (int_size_in_bytes(TREE_TYPE(local)) < 0)
        awaited_arrays[TREE_OPERAND(DECL_VALUE_EXPR(local), 0)] = local;
}

void function_translator::translate_statement(gimple *statement) {
    if (auto *assignment = dyn_cast<gassign *>(statement))
        return translate_assignment(out, assignment);
    auto *call = dyn_cast<gcall *>(statement);
    if (!call) return;
    if (announces_jump(call)) {
        /* What follows a jump in its block is the code at its label. */
        if (!jump_location) jump_location = gimple_location(call);
    } else if (std::optional<unsigned> number = announced_local(call)) {
        for (tree local : locals_by_number[*number]) declare(local);
    } else {
        translate_call(out, call);
        auto array = awaited_arrays.find(gimple_call_lhs(call));
        if (array != awaited_arrays.end()) announce(array->second, read(out, array->first).text);
    }
}

/* An edge into a join gets a block of its own, so that a loop's body starts with one. */
void function_translator::translate_condition(gcond *condition) {
    value truth = compute(out, {gimple_cond_code(condition),
                                boolean_type_node,
                                {gimple_cond_lhs(condition), gimple_cond_rhs(condition)}});
    edge edges[2];
    extract_true_false_edges_from_block(gimple_bb(condition), &edges[0], &edges[1]);
    string labels[2];
    for (int i : {0, 1})
        labels[i] = single_pred_p(edges[i]->dest) ? label_of(edges[i]->dest) : out.new_label();
    out.act("br ", truth, ", label %", labels[0], ", label %", labels[1]);
    for (int i : {0, 1}) {
        if (single_pred_p(edges[i]->dest)) continue;
        out.start_block(labels[i]);
        out.act("br label %", label_of(edges[i]->dest));
    }
}

void function_translator::translate_switch(gswitch *choice) {
    tree type = TREE_TYPE(gimple_switch_index(choice));
    value index = read(out, gimple_switch_index(choice));
    auto constant = [&](const widest_int &n) { return constant_value(wide_int_to_tree(type, n)); };
    string cases;
    for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
        tree label = gimple_switch_label(choice, i);
        string target = label_of(gimple_switch_label_bb(cfun, choice, i));
        widest_int low = wi::to_widest(CASE_LOW(label));
        widest_int high = CASE_HIGH(label) ? widest_int(wi::to_widest(CASE_HIGH(label))) : low;
        if (wi::ltu_p(high - low, widest_listed_range)) {
            for (; wi::les_p(low, high); ++low)
                cases += cat(" ", constant(low), ", label %", target);
            continue;
        }
        value distance = out.emit(index.type, "sub ", index, ", ", constant(low).text);
        value is_inside = out.emit("i1", "icmp ule ", distance, ", ", constant(high - low).text);
        string next = out.new_label();
        out.act("br ", is_inside, ", label %", target, ", label %", next);
        out.start_block(next);
    }
    out.act("switch ", index, ", label %", label_of(gimple_switch_default_bb(cfun, choice)), " [",
            cases, " ]");
}

void function_translator::translate_return(greturn *statement) {
    tree returned = gimple_return_retval(statement);
    if (is_scalar(result_type)) {
        /* C lets a function run off its end if the result is not used. */
        value result = returned ? read(out, returned) : value{register_type(result_type), "undef"};
        return out.act("ret ", result);
    }
    if (returned && !VOID_TYPE_P(result_type))
        copy_to(out, {"%result", TYPE_ALIGN_UNIT(result_type)}, result_type, returned);
    out.act("ret void");
}

void function_translator::translate_block(basic_block block) {
    out.start_block(label_of(block));
    out.temporaries.clear();
    jump_location = UNKNOWN_LOCATION;
    for (gimple_stmt_iterator i = gsi_start_bb(block); !gsi_end_p(i); gsi_next(&i)) {
        gimple *statement = gsi_stmt(i);
        if (is_gimple_debug(statement)) continue;
        out.move_to(gimple_location(statement));
        if (auto *condition = dyn_cast<gcond *>(statement)) return translate_condition(condition);
        if (auto *choice = dyn_cast<gswitch *>(statement)) return translate_switch(choice);
        if (auto *exit = dyn_cast<greturn *>(statement)) return translate_return(exit);
        translate_statement(statement);
    }
    edge next = find_fallthru_edge(block->succs);
    if (!next) return out.act("unreachable");
    out.move_to(jump_location ? jump_location : next->goto_locus);
    out.act("br label %", label_of(next->dest));
}

string function_translator::translate(bool is_entry) {
    tree function = out.function;
    string parameters = take_parameters();
    out.act("br label %", label_of(single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    for (basic_block block : ordered_blocks()) translate_block(block);

    string result = is_scalar(result_type) ? register_type(result_type) : "void";
    /* GCC reads a whole byte of a _Bool that is returned. */
    if (result == "i1") result = "zeroext i1";
    string attributes = out.module.exports(function) ? effects_of(function) : " nounwind";
    if (TREE_THIS_VOLATILE(function)) attributes += " noreturn";
    if (!is_entry && has_attribute(function, "noinline"))
        attributes += " noinline";
    else if (!is_entry && has_attribute(function, "always_inline"))
        attributes += " alwaysinline";
    return cat(out.module.exports(function) ? "define " : "define internal ", result, " @",
               in_quotes(is_entry ? entry_symbol(function) : out.module.copy_symbol(function)), "(",
               parameters, ")", attributes, code_generation_attributes(),
               annotations_of_definition(function, is_entry), " !dbg ", out.scope, " {\nstart:\n",
               out.text(), "}\n\n");
}

} // namespace

void translate_function(module_writer &module, cgraph_node *node, bool is_entry) {
    /* This also brings in the function's own optimisation flags. */
    push_cfun(node->get_fun());
    module.definitions += function_translator(module, node->decl).translate(is_entry);
    pop_cfun();
}

} // namespace lockstep

#include "boundary.h"
#include "types.h"

namespace lockstep {
namespace {

/* Every calling convention returns a struct of this size in memory. */
constexpr HOST_WIDE_INT size_returned_in_memory = 128;

/* A pointer to a VLA would drag its size expressions along. */
tree crossing_type(tree type) {
    return is_scalar(type) && !POINTER_TYPE_P(type) ? TYPE_MAIN_VARIANT(type) : ptr_type_node;
}

tree temporary_for(tree type) {
    return create_tmp_var(POINTER_TYPE_P(type) ? ptr_type_node : TYPE_MAIN_VARIANT(type));
}

tree contents_of(tree pointer, tree type) {
    tree any = build_pointer_type(char_type_node);
    return build2(MEM_REF, TYPE_MAIN_VARIANT(type), pointer, build_int_cst(any, 0));
}

tree address_of(tree decl) {
    TREE_ADDRESSABLE(decl) = true;
    return build_fold_addr_expr(decl);
}

/* Fills the only block of the current function. */
class body_builder {
  public:
    body_builder(basic_block block, location_t location) : block(block), location(location) {}

    void add(gimple *statement) {
        gimple_set_location(statement, location);
        gimple_set_block(statement, DECL_INITIAL(cfun->decl));
        gimple_stmt_iterator end = gsi_last_bb(block);
        gsi_insert_after(&end, statement, GSI_NEW_STMT);
        if (!is_gimple_call(statement) || !gimple_call_noreturn_p(statement)) return;
        gimple_call_set_ctrl_altering(statement, true);
        remove_edge(single_succ_edge(block));
    }

    tree copy(tree source) {
        tree temporary = temporary_for(TREE_TYPE(source));
        add(gimple_build_assign(temporary, source));
        return temporary;
    }

    /* A function pointer crosses as any other pointer, but GIMPLE tells them apart. */
    tree convert(tree source, tree type) {
        if (useless_type_conversion_p(type, TREE_TYPE(source))) return source;
        tree temporary = create_tmp_var(TYPE_MAIN_VARIANT(type));
        add(gimple_build_assign(temporary, NOP_EXPR, source));
        return temporary;
    }

    void finish(tree result) {
        if (single_succ_p(block)) add(gimple_build_return(result));
        cgraph_edge::rebuild_edges();
    }

  private:
    basic_block block;
    location_t location;
};

body_builder discard_body() {
    free_dominance_info(CDI_DOMINATORS);
    basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(cfun), block = create_empty_bb(entry);
    block->count = entry->count;
    add_bb_to_loop(block, entry->loop_father);
    redirect_edge_succ(single_succ_edge(entry), block);
    make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    delete_unreachable_blocks();
    calculate_dominance_info(CDI_DOMINATORS);
    fix_loop_structure(nullptr);
    free_dominance_info(CDI_DOMINATORS);
    /* At -O0 they would all get stack. */
    vec_safe_truncate(cfun->local_decls, 0);
    return {block, DECL_SOURCE_LOCATION(cfun->decl)};
}

/* A type for which GCC passes the hidden pointer that the entry's `sret` expects. */
tree returned_in_memory(tree type) {
    HOST_WIDE_INT size = std::max(int_size_in_bytes(type), size_returned_in_memory);
    tree field = build_decl(UNKNOWN_LOCATION, FIELD_DECL, get_identifier("bytes"),
                            build_array_type_nelts(char_type_node, size));
    tree record = make_node(RECORD_TYPE);
    finish_builtin_struct(record, "lockstep_result", field, type);
    return record;
}

tree declare(const string &symbol, tree result, std::vector<tree> &parameters) {
    tree type =
        build_function_type_array(result, static_cast<int>(parameters.size()), parameters.data());
    tree decl = build_fn_decl(symbol.c_str(), type);
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    return decl;
}

tree declare_thunk(const thunk &wanted, tree result, std::vector<tree> &parameters) {
    tree decl = declare(wanted.symbol, result, parameters);
    DECL_EXTERNAL(decl) = TREE_PUBLIC(decl) = false;
    TREE_STATIC(decl) = TREE_USED(decl) = DECL_PRESERVE_P(decl) = DECL_IGNORED_P(decl) = true;
    DECL_SOURCE_LOCATION(decl) = DECL_SOURCE_LOCATION(wanted.caller);
    DECL_FUNCTION_SPECIFIC_TARGET(decl) = DECL_FUNCTION_SPECIFIC_TARGET(wanted.caller);
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(wanted.caller);
    DECL_RESULT(decl) = build_decl(UNKNOWN_LOCATION, RESULT_DECL, NULL_TREE, result);
    DECL_CONTEXT(DECL_RESULT(decl)) = decl;
    tree *link = &DECL_ARGUMENTS(decl);
    for (tree type : parameters) {
        *link = build_decl(UNKNOWN_LOCATION, PARM_DECL, NULL_TREE, type);
        DECL_ARG_TYPE(*link) = type;
        DECL_CONTEXT(*link) = decl;
        link = &DECL_CHAIN(*link);
    }
    return decl;
}

void fill_thunk(body_builder body, gimple *original) {
    gimple *statement = gimple_copy(original);
    tree target = gimple_get_lhs(original), parameter = DECL_ARGUMENTS(cfun->decl);
    tree result = target ? temporary_for(TREE_TYPE(target)) : NULL_TREE;
    tree result_pointer = NULL_TREE;
    if (result && !is_scalar(TREE_TYPE(result)))
        result_pointer = std::exchange(parameter, DECL_CHAIN(parameter));
    for (unsigned input : thunk_inputs(original)) {
        tree type = TREE_TYPE(gimple_op(original, input));
        gimple_set_op(statement, input,
                      is_scalar(type) ? body.convert(parameter, type)
                                      : body.copy(contents_of(parameter, type)));
        parameter = DECL_CHAIN(parameter);
    }
    gimple_set_op(statement, 0, result);
    if (auto *call = dyn_cast<gcall *>(statement)) gimple_call_set_ctrl_altering(call, false);
    body.add(statement);
    if (result_pointer)
        body.add(gimple_build_assign(contents_of(result_pointer, TREE_TYPE(result)), result));
    body.finish(result_pointer ? NULL_TREE : result);
}

} // namespace

std::vector<unsigned> thunk_inputs(const gimple *statement) {
    std::vector<unsigned> inputs;
    for (unsigned i = 1; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        bool is_named_callee = i == 1 && is_gimple_call(statement) && gimple_call_fndecl(statement);
        if (operand && !CONSTANT_CLASS_P(operand) && !is_named_callee) inputs.push_back(i);
    }
    return inputs;
}

void define_thunk(const thunk &wanted) {
    tree target = gimple_get_lhs(wanted.statement), result = void_type_node;
    std::vector<tree> parameters;
    if (target && is_scalar(TREE_TYPE(target)))
        result = crossing_type(TREE_TYPE(target));
    else if (target)
        parameters.push_back(ptr_type_node);
    for (unsigned input : thunk_inputs(wanted.statement))
        parameters.push_back(crossing_type(TREE_TYPE(gimple_op(wanted.statement, input))));

    tree decl = declare_thunk(wanted, result, parameters);
    basic_block block = init_lowered_empty_function(decl, false, profile_count::uninitialized());
    cgraph_node::add_new_function(decl, true);
    fill_thunk({block, LOCATION_LOCUS(gimple_location(wanted.statement))}, wanted.statement);
    set_cfun(nullptr);
    current_function_decl = NULL_TREE;
}

string entry_symbol(tree function) { return symbol_name(function) + ".lockstep"; }

void forward_to_entry(cgraph_node *node) {
    push_cfun(node->get_fun());
    body_builder body = discard_body();
    std::vector<tree> types;
    auto_vec<tree> arguments;
    for (tree parameter = DECL_ARGUMENTS(node->decl); parameter;
         parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);
        types.push_back(crossing_type(type));
        arguments.safe_push(is_scalar(type) ? body.copy(parameter) : address_of(parameter));
    }
    tree type = TREE_TYPE(TREE_TYPE(node->decl));
    bool is_void = VOID_TYPE_P(type), is_direct = is_void || is_scalar(type);
    tree crossing = is_void ? type : is_direct ? crossing_type(type) : returned_in_memory(type);

    tree entry = declare(entry_symbol(node->decl), crossing, types);
    DECL_VISIBILITY(entry) = VISIBILITY_HIDDEN;
    gcall *call = gimple_build_call_vec(entry, arguments);
    tree result = is_void ? NULL_TREE : create_tmp_var(crossing);
    gimple_call_set_lhs(call, result);
    body.add(call);
    if (is_scalar(type)) result = body.convert(result, type);
    if (!is_direct) {
        /* GCC's later passes insist on the function's own result where it is returned in memory. */
        tree own = DECL_RESULT(node->decl), contents = contents_of(address_of(result), type);
        result = aggregate_value_p(own, node->decl) ? own : temporary_for(type);
        body.add(gimple_build_assign(result, contents));
    }
    body.finish(result);
    pop_cfun();
}

void replace_with_trap(cgraph_node *node) {
    push_cfun(node->get_fun());
    body_builder body = discard_body();
    body.add(gimple_build_call(builtin_decl_explicit(BUILT_IN_TRAP), 0));
    body.finish(NULL_TREE);
    pop_cfun();
}

} // namespace lockstep

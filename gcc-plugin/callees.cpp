#include "callees.h"
#include "intrinsics.h"
#include "operands.h"
#include "operations.h"
#include "types.h"

namespace lockstep {
namespace {

string pass_copy(writer &out, tree argument, tree type) {
    place copy = new_temporary(out, type);
    copy_to(out, copy, TREE_TYPE(argument), argument);
    return copy.address;
}

/* The front end promotes narrow arguments even where there is a prototype. */
value pass_scalar(writer &out, tree argument, tree type) {
    return convert(out, read(out, argument), TREE_TYPE(argument), type);
}

value emit_call(writer &out, const string &type, const string &rest, const string &flags = "") {
    if (type != "void") return out.emit(type, "call", flags, " ", type, " ", rest);
    out.act("call void ", rest);
    return {};
}

void call_copy(writer &out, gcall *call, tree callee) {
    tree type = TREE_TYPE(DECL_RESULT(callee)), target = gimple_call_lhs(call);
    bool is_direct = VOID_TYPE_P(type) || is_scalar(type);
    place result = is_direct ? place{} : new_temporary(out, type);
    string arguments = is_direct ? "" : cat("ptr ", result_attributes(type), " ", result.address);
    unsigned position = 0;
    for (tree parameter = DECL_ARGUMENTS(callee); parameter; parameter = DECL_CHAIN(parameter)) {
        tree argument = gimple_call_arg(call, position++), wanted = TREE_TYPE(parameter);
        append_item(arguments, is_scalar(wanted) ? cat(pass_scalar(out, argument, wanted))
                                                 : "ptr " + pass_copy(out, argument, wanted));
    }
    value returned =
        emit_call(out, is_direct ? register_type(type) : "void",
                  cat("@", in_quotes(out.module.copy_symbol(callee)), "(", arguments, ")"));
    if (target && is_direct) assign(out, target, convert(out, returned, type, TREE_TYPE(target)));
    if (target && !is_direct) assign_from(out, target, result);
}

/* An inline definition, or a built-in that the C library lacks, may have no symbol. */
bool has_symbol(tree function) {
    if (!fndecl_built_in_p(function)) return !DECL_EXTERNAL(function) || !DECL_INITIAL(function);
    string symbol = symbol_name(function);
    return fndecl_built_in_p(function, BUILT_IN_NORMAL) && !starts_with(symbol, "__builtin_") &&
           !starts_with(symbol, "__atomic_") && !starts_with(symbol, "__sync_");
}

bool can_call_directly(const gcall *call) {
    tree type = gimple_call_fntype(call), callee = gimple_call_fndecl(call);
    if (callee && !has_symbol(callee)) return false;
    if (!VOID_TYPE_P(TREE_TYPE(type)) && !is_scalar(TREE_TYPE(type))) return false;
    /* Another calling convention, such as ms_abi. */
    if (!comp_type_attributes(type, build_type_attribute_variant(type, NULL_TREE))) return false;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (!is_scalar(TREE_TYPE(gimple_call_arg(call, i)))) return false;
    return true;
}

void call_directly(writer &out, gcall *call) {
    tree function_type = gimple_call_fntype(call), type = TREE_TYPE(function_type);
    tree declared = TYPE_ARG_TYPES(function_type), target = gimple_call_lhs(call);
    string parameters, arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i), wanted = TREE_TYPE(argument);
        if (declared && !VOID_TYPE_P(TREE_VALUE(declared))) {
            /* A transparent union is passed as its first member. */
            if (is_scalar(TREE_VALUE(declared))) wanted = TREE_VALUE(declared);
            append_item(parameters, register_type(wanted));
            declared = TREE_CHAIN(declared);
        }
        value passed = pass_scalar(out, argument, wanted);
        append_item(arguments, cat(passed.type, extension_of(wanted), " ", passed.text));
    }
    string signature = "";
    if (!declared) {
        append_item(parameters, "...");
        signature = cat("(", parameters, ") ");
    }
    string callee = read(out, gimple_call_fn(call)).text;
    value returned =
        emit_call(out, register_type(type), cat(signature, callee, "(", arguments, ")"),
                  is_floating(type) ? float_flags() : "");
    if (target) assign(out, target, convert(out, returned, type, TREE_TYPE(target)));
}

string name_for_messages(const gimple *statement) {
    if (!is_gimple_call(statement)) return get_tree_code_name(gimple_assign_rhs_code(statement));
    tree callee = gimple_call_fndecl(statement);
    return callee ? source_name(callee) : "a function pointer";
}

} // namespace

string by_value_attributes(tree type) {
    return cat("noalias align ", TYPE_ALIGN_UNIT(type), " \"lockstep-by-value\"=\"",
               int_size_in_bytes(type), "\"");
}

string result_attributes(tree type) {
    return cat("noalias sret(", memory_type(type), ") align ", TYPE_ALIGN_UNIT(type));
}

void translate_call(writer &out, gcall *call) {
    if (translate_builtin(out, call)) return;
    if (cgraph_node *copy = out.module.selected.copied_callee(call))
        call_copy(out, call, copy->decl);
    else if (can_call_directly(call))
        call_directly(out, call);
    else
        translate_through_thunk(out, call);
}

value call_thunk(writer &out, gimple *statement, const string &result_address) {
    tree target = gimple_get_lhs(statement);
    bool is_direct = target && is_scalar(TREE_TYPE(target));
    string parameters, arguments;
    auto pass = [&](const string &type, const string &text) {
        append_item(parameters, type);
        append_item(arguments, cat(type, " ", text));
    };
    if (target && !is_direct) pass("ptr noalias nocapture", result_address);
    for (unsigned input : thunk_inputs(statement)) {
        tree operand = gimple_op(statement, input), type = TREE_TYPE(operand);
        if (is_scalar(type))
            pass(register_type(type) + extension_of(type), read(out, operand).text);
        else
            pass("ptr nocapture " + by_value_attributes(type), pass_copy(out, operand, type));
    }
    string symbol = cat("lockstep.thunk.", out.module.thunks.size());
    string type = is_direct ? register_type(TREE_TYPE(target)) : "void";
    out.module.thunks.push_back({symbol, statement, out.function});
    string callee = out.module.declare(symbol, "dso_local " + type,
                                       cat("(", parameters, ") nounwind \"lockstep-name\"=",
                                           in_quotes(name_for_messages(statement))));
    return emit_call(out, type, cat(callee, "(", arguments, ")"));
}

void translate_through_thunk(writer &out, gimple *statement) {
    tree target = gimple_get_lhs(statement);
    if (target && !is_scalar(TREE_TYPE(target))) {
        place result = new_temporary(out, TREE_TYPE(target));
        call_thunk(out, statement, result.address);
        return assign_from(out, target, result);
    }
    value returned = call_thunk(out, statement, "");
    if (target) assign(out, target, returned);
}

} // namespace lockstep

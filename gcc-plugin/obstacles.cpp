#include "obstacles.h"
#include "attributes.h"
#include "intrinsics.h"
#include "types.h"

namespace lockstep {
namespace {

const char *obstacle_in_operand(tree operand) {
    if (TREE_CODE(operand) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(operand, 0)) == LABEL_DECL)
        return "a computed goto";
    if (TREE_CODE(operand) == WITH_SIZE_EXPR) return "a struct of variable size as a value";
    if (VAR_P(operand) && DECL_HARD_REGISTER(operand)) return "a variable in a named register";
    if (reverse_storage_order_for_component_p(operand)) return "reversed storage order";
    tree type = CODE_CONTAINS_STRUCT(TREE_CODE(operand), TS_TYPED) ? TREE_TYPE(operand) : NULL_TREE;
    if (!type || !TYPE_P(type)) return nullptr;
    if (!is_representable(type)) return "a decimal or fixed-point number";
    if (TYPE_ADDR_SPACE(type) || (POINTER_TYPE_P(type) && TYPE_ADDR_SPACE(TREE_TYPE(type))))
        return "a named address space";
    return nullptr;
}

tree visit_operand(tree *operand, int *, void *what) {
    return (*static_cast<const char **>(what) = obstacle_in_operand(*operand)) ? *operand
                                                                               : NULL_TREE;
}

const char *obstacle_in_builtin(built_in_function builtin) {
    switch (builtin) {
    case BUILT_IN_VA_START:
    case BUILT_IN_NEXT_ARG: return "va_start";
    case BUILT_IN_VA_COPY:
    case BUILT_IN_VA_END:
    case BUILT_IN_VA_ARG_PACK:
    case BUILT_IN_VA_ARG_PACK_LEN: return "va_arg";
    case BUILT_IN_SETJMP_SETUP:
    case BUILT_IN_SETJMP_RECEIVER: return "setjmp";
    /* GCC keeps this in the frame that it shares with a nested function. */
    case BUILT_IN_DWARF_CFA:
    case BUILT_IN_INIT_TRAMPOLINE:
    case BUILT_IN_INIT_DESCRIPTOR:
    case BUILT_IN_NONLOCAL_GOTO: return "a nested function";
    case BUILT_IN_APPLY:
    case BUILT_IN_APPLY_ARGS:
    case BUILT_IN_RETURN:
    case BUILT_IN_EH_RETURN:
    case BUILT_IN_UNWIND_INIT:
    case BUILT_IN_FRAME_ADDRESS:
    case BUILT_IN_RETURN_ADDRESS: return "a built-in that inspects the stack";
    default: return nullptr;
    }
}

const char *obstacle_in_call(const gcall *call, bool is_spmd) {
    if (gimple_call_internal_p(call)) {
        if (gimple_call_internal_fn(call) == IFN_VA_ARG) return "va_arg";
        return is_known_internal_call(call) ? nullptr : "this extension of GCC's";
    }
    if (gimple_call_flags(call) & ECF_RETURNS_TWICE) return "setjmp";
    if (gimple_call_chain(call)) return "a nested function";
    if (gimple_call_va_arg_pack_p(call)) return "va_arg";
    tree callee = gimple_call_fndecl(call);
    if (!callee) return nullptr;
    if (fndecl_built_in_p(callee, BUILT_IN_NORMAL))
        return obstacle_in_builtin(DECL_FUNCTION_CODE(callee));
    bool is_intrinsic = fndecl_built_in_p(callee, BUILT_IN_MD) && !is_dropped_call(call);
    return is_intrinsic && !is_spmd ? target_intrinsic : nullptr;
}

const char *obstacle_in_statement(gimple *statement, bool is_spmd) {
    const char *what = nullptr;
    switch (gimple_code(statement)) {
    case GIMPLE_ASM: return "inline assembly";
    case GIMPLE_GOTO: return "a computed goto";
    case GIMPLE_LABEL:
        return DECL_NONLOCAL(gimple_label_label(as_a<glabel *>(statement))) ? "a nested function"
                                                                            : nullptr;
    case GIMPLE_CALL: what = obstacle_in_call(as_a<gcall *>(statement), is_spmd); break;
    case GIMPLE_ASSIGN:
    case GIMPLE_COND:
    case GIMPLE_RETURN:
    case GIMPLE_SWITCH: break;
    case GIMPLE_DEBUG:
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
    case GIMPLE_RESX: return nullptr;
    default: return "this extension of GCC's";
    }
    for (unsigned i = 0; i < gimple_num_ops(statement) && !what; i++)
        walk_tree(gimple_op_ptr(statement, i), visit_operand, &what, nullptr);
    return what;
}

const char *obstacle_in_signature(tree function, bool is_spmd) {
    /* OpenMP's functions have a parent too, whose announcements they took along. */
    bool is_nested = decl_function_context(function) && !DECL_ARTIFICIAL(function);
    if (DECL_STATIC_CHAIN(function) || (is_spmd && is_nested)) return "a nested function";
    if (has_attribute(function, "naked")) return "a naked function";
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
        if (int_size_in_bytes(TREE_TYPE(parameter)) < 0) return "a parameter of variable size";
        if (const char *what = obstacle_in_operand(parameter)) return what;
    }
    return obstacle_in_operand(DECL_RESULT(function));
}

} // namespace

std::optional<obstacle> find_obstacle(function *body, bool is_spmd) {
    location_t location = DECL_SOURCE_LOCATION(body->decl);
    if (const char *what = obstacle_in_signature(body->decl, is_spmd))
        return obstacle{location, what};
    basic_block block;
    FOR_EACH_BB_FN(block, body) {
        for (gimple_stmt_iterator i = gsi_start_bb(block); !gsi_end_p(i); gsi_next(&i)) {
            if (gimple_has_location(gsi_stmt(i))) location = gimple_location(gsi_stmt(i));
            if (const char *what = obstacle_in_statement(gsi_stmt(i), is_spmd))
                return obstacle{location, what};
        }
    }
    return std::nullopt;
}

} // namespace lockstep

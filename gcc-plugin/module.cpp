#include "module.h"
#include "attributes.h"
#include "constants.h"
#include "output.h"
#include "types.h"

namespace lockstep {
namespace {

/* GCC cannot see the uses in the SPMD module. */
void keep(tree decl) {
    symtab_node *node = symtab_node::get(decl);
    if (!node || !node->definition || DECL_EXTERNAL(decl)) return;
    node->force_output = true;
    DECL_PRESERVE_P(decl) = true;
}

/* LLVM takes two symbols for two objects. */
tree without_alias(tree decl) {
    symtab_node *node = VAR_OR_FUNCTION_DECL_P(decl) ? symtab_node::get(decl) : nullptr;
    if (!node || !node->alias || DECL_WEAK(decl) || has_attribute(decl, "ifunc")) return decl;
    tree target = node->ultimate_alias_target()->decl;
    return DECL_WEAK(target) ? decl : target;
}

/* A weakref is only another name for its target. */
string linker_name(tree decl) {
    tree alias = lookup_attribute("alias", DECL_ATTRIBUTES(decl));
    if (!alias || !has_attribute(decl, "weakref")) return symbol_name(decl);
    return TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(alias)));
}

bool may_be_null(tree decl) {
    return DECL_WEAK(decl) && (DECL_EXTERNAL(decl) || has_attribute(decl, "weakref"));
}

const char *locality_of(tree decl) {
    return !may_be_null(decl) && targetm.binds_local_p(decl) ? "dso_local " : "";
}

bool is_private_constant(tree decl) {
    return TREE_CODE(decl) == CONST_DECL || DECL_IN_CONSTANT_POOL(decl);
}

/* Empty unless all of its parameters and its result are scalars. */
std::optional<string> scalar_parameters(tree function_type) {
    auto is_direct = [](tree type) { return is_scalar(type) && is_representable(type); };
    tree result = TREE_TYPE(function_type);
    if (!VOID_TYPE_P(result) && !is_direct(result)) return std::nullopt;
    string parameters;
    for (tree each = TYPE_ARG_TYPES(function_type); each != void_list_node;
         each = TREE_CHAIN(each)) {
        if (!each) return append_item(parameters, "..."), parameters;
        tree type = TREE_VALUE(each);
        if (VOID_TYPE_P(type)) break;
        if (!is_direct(type)) return std::nullopt;
        append_item(parameters, register_type(type) + extension_of(type));
    }
    return parameters;
}

} // namespace

string effects_of(tree function) {
    int flags = flags_from_decl_or_type(function);
    string text = " nounwind";
    if (flags & ECF_NORETURN) text += " noreturn";
    if (flags & ECF_COLD) text += " cold";
    if (!(flags & (ECF_CONST | ECF_PURE)) || (flags & ECF_LOOPING_CONST_OR_PURE)) return text;
    return cat(text, " willreturn memory(", flags & ECF_CONST ? "none" : "read", ")");
}

const char *extension_of(tree type) {
    if (!INTEGRAL_TYPE_P(type) || TYPE_PRECISION(type) >= INT_TYPE_SIZE) return "";
    return is_signed(type) ? " signext" : " zeroext";
}

string module_writer::copy_symbol(tree function) const {
    return exports(function) ? symbol_name(function)
                             : cat(source_name(function), ".", DECL_UID(function));
}

string module_writer::declare(const string &symbol, const string &result, const string &rest) {
    string address = "@" + in_quotes(symbol);
    if (symbols.insert(symbol).second)
        declarations += cat("declare ", result, " ", address, rest, "\n");
    return address;
}

string module_writer::declare_function(tree decl) {
    string linkage = cat(may_be_null(decl) ? "extern_weak " : "", locality_of(decl));
    std::optional<string> parameters = scalar_parameters(TREE_TYPE(decl));
    /* Only the address of any other function is used. */
    if (!parameters) return declare(linker_name(decl), linkage + "void", "(...)");
    tree result = TREE_TYPE(TREE_TYPE(decl));
    bool allocates = DECL_IS_MALLOC(decl) && POINTER_TYPE_P(result);
    return declare(linker_name(decl),
                   cat(linkage, allocates ? "noalias " : "", register_type(result)),
                   cat("(", *parameters, ")", effects_of(decl), annotations_of_declaration(decl)));
}

string module_writer::private_bytes(const string &bytes, unsigned alignment) {
    string definition = cat("[", bytes.size(), " x i8] c", in_quotes(bytes), ", align ", alignment);
    auto [entry, is_new] =
        strings.try_emplace(definition, cat("@lockstep.string.", strings.size()));
    if (is_new)
        declarations += cat(entry->second, " = private unnamed_addr constant ", definition, "\n");
    return entry->second;
}

string module_writer::address_of_text(const string &text) { return private_bytes(text + '\0', 1); }

string module_writer::address_of(tree object) {
    if (TREE_CODE(object) == STRING_CST) {
        string bytes(TREE_STRING_POINTER(object), TREE_STRING_LENGTH(object));
        bytes.resize(std::max<HOST_WIDE_INT>(TREE_STRING_LENGTH(object),
                                             int_size_in_bytes(TREE_TYPE(object))));
        return private_bytes(bytes, TYPE_ALIGN_UNIT(TREE_TYPE(object)));
    }
    object = without_alias(object);
    if (TREE_CODE(object) == FUNCTION_DECL) {
        keep(object);
        return declare_function(object);
    }
    string symbol = is_private_constant(object) ? cat("lockstep.constant.", DECL_UID(object))
                                                : linker_name(object);
    string address = "@" + in_quotes(symbol);
    if (symbols.insert(symbol).second) unwritten_variables.emplace_back(address, object);
    return address;
}

void module_writer::write_variable(const string &name, tree decl) {
    bool is_private =
        is_private_constant(decl) || (is_library && TREE_READONLY(decl) && !DECL_EXTERNAL(decl));
    tree initial = is_private ? DECL_INITIAL(decl) : ctor_for_folding(decl);
    std::optional<string> contents;
    if (is_private || (initial != error_mark_node && !DECL_THREAD_LOCAL_P(decl)))
        contents = encode_initializer(*this, decl, initial);

    string kind;
    if (contents && is_private) {
        kind = "private unnamed_addr constant";
    } else {
        keep(decl);
        bool is_constant = TREE_READONLY(decl) && !TREE_THIS_VOLATILE(decl);
        const char *linkage = may_be_null(decl) ? "extern_weak " : "external ";
        kind = cat(contents ? "available_externally " : linkage, locality_of(decl),
                   DECL_THREAD_LOCAL_P(decl) ? "thread_local " : "",
                   is_constant ? "constant" : "global");
    }
    /* An array that is defined elsewhere may have no size here. */
    declarations += cat(name, " = ", kind, " ", contents.value_or(memory_type(TREE_TYPE(decl))),
                        ", align ", DECL_ALIGN_UNIT(decl), "\n");
}

/* Types are told apart only by size and kind, which is coarser than C's rule. */
string module_writer::alias_tag(tree reference) {
    tree type = TREE_TYPE(reference);
    if (!flag_strict_aliasing || !is_scalar(type) || int_size_in_bytes(type) == 1) return "";
    alias_set_type set = get_alias_set(reference);
    if (!set || set != get_alias_set(type)) return "";
    string root = metadata.node("!{!\"lockstep\"}");
    string kind = metadata.node(cat("!{!\"", memory_type(type), "\", ", root, ", i64 0}"));
    return cat(", !tbaa ", metadata.node(cat("!{", kind, ", ", kind, ", i64 0}")));
}

string module_writer::finish(const char *triple) {
    /* An initializer may name more variables. */
    while (!unwritten_variables.empty()) {
        auto [name, decl] = unwritten_variables.back();
        unwritten_variables.pop_back();
        write_variable(name, decl);
    }
    string flags;
    for (const string &flag : module_flags())
        append_item(flags, metadata.node(cat("!{", flag, "}")));
    return cat("source_filename = ", in_quotes(main_input_filename),
               "\ntarget triple = ", in_quotes(triple), "\n\n", declarations, "\n", definitions,
               "!llvm.dbg.cu = !{", locations.compile_unit, "}\n!llvm.module.flags = !{", flags,
               "}\n", metadata.text);
}

} // namespace lockstep

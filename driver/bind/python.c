/* Writes a Python module: a copy of support.py, then a class for each type, then the functions. */
#include "bind.h"

#include <string.h>

#define KEYWORDS                                                                                   \
    " False None True and as assert async await class def del elif except finally from global "    \
    "import in is lambda nonlocal not or pass raise try with yield "
/* What support.py uses must keep its meaning. */
#define BUILT_INS                                                                                  \
    " AttributeError OverflowError TypeError ValueError bool bytearray bytes callable hasattr "    \
    "isinstance issubclass len object str type zip "

struct module {
    const struct binding *binding;
    struct arena *arena;
    cursor_list types;
    /* For each of the types; null for a typedef or a struct that gets no name. */
    const char **type_names;
    ARRAY_OF(const char *) taken;
};

static const char *as_identifier(struct arena *arena, const char *name) {
    char *text = arena_printf(arena, "%s%s", name, is_listed(KEYWORDS, name) ? "_" : "");
    for (char *dollar; (dollar = strchr(text, '$'));) *dollar = '_';
    return text;
}

/* C keeps tags apart from other names, and Python does not. */
static const char *claim_name(struct module *module, const char *wanted) {
    const char *name = as_identifier(module->arena, wanted);
    /* Leading underscores that do not also end a name may be support.py's, or be changed in a
     * class. */
    size_t marks = MIN(strspn(name, "_"), 2);
    bool is_taken = is_listed(BUILT_INS, name) || strspn(name + strlen(name) - marks, "_") < marks;
    for_each (taken, module->taken) is_taken |= strcmp(*taken, name) == 0;
    if (is_taken) return claim_name(module, arena_printf(module->arena, "%s_", name));
    push(module->arena, module->taken, name);
    return name;
}

static CXType essence(CXType type) {
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Atomic) return essence(clang_Type_getValueType(type));
    if (type.kind == CXType_Enum)
        return essence(clang_getEnumDeclIntegerType(declaration_of(type)));
    return type;
}

static bool is_signed(CXType type) { return essence(type).kind >= CXType_Char_S; }

static const char *class_of(const struct module *module, CXType type) {
    CXCursor declaration = declaration_of(type);
    for (unsigned i = 0; i < module->types.count; i++)
        if (clang_equalCursors(module->types.at[i], declaration)) return module->type_names[i];
    return NULL;
}

/* Null if ctypes has no such number. */
static const char *scalar_type(struct arena *arena, CXType type) {
    long long bytes = clang_Type_getSizeOf(type);
    switch (type.kind) {
    case CXType_Bool: return "_c.c_bool";
    case CXType_Float: return "_c.c_float";
    case CXType_Double: return "_c.c_double";
    case CXType_LongDouble: return "_c.c_longdouble";
    case CXType_Pointer: return "_c.c_void_p";
    default:
        if (type.kind < CXType_Char_U || type.kind > CXType_Int128 || bytes > 8) return NULL;
        return arena_printf(arena, "_c.c_%sint%lld", is_signed(type) ? "" : "u", 8 * bytes);
    }
}

/* Something of ctypes with the type's size. */
static const char *stored_type(const struct module *module, CXType type) {
    type = essence(type);
    if (type.kind == CXType_Record) return class_of(module, type);
    if (scalar_type(module->arena, type)) return scalar_type(module->arena, type);
    CXType element = clang_getElementType(type);
    long long bytes = MAX(clang_Type_getSizeOf(type), 0),
              each = element.kind == CXType_Invalid ? 0 : clang_Type_getSizeOf(element);
    if (each <= 0) return arena_printf(module->arena, "_c.c_uint8 * %lld", bytes);
    return arena_printf(module->arena, "%s * %lld", stored_type(module, element), bytes / each);
}

/* What NumPy takes for the type, or null. */
static const char *element_type(const struct module *module, CXType type) {
    struct arena *arena = module->arena;
    type = essence(type);
    if (type.kind == CXType_Char_S || type.kind == CXType_Char_U) return "_c.c_char";
    if (type.kind == CXType_Float16) return "_np.float16";
    if (type.kind == CXType_Complex && scalar_type(arena, clang_getElementType(type)))
        return arena_printf(arena, "\"c%lld\"", clang_Type_getSizeOf(type));
    if (type.kind == CXType_Record) return class_of(module, type);
    if (!is_array(type) && type.kind != CXType_Vector) return scalar_type(arena, type);
    const char *element = element_type(module, clang_getElementType(type));
    if (!element || clang_getNumElements(type) < 0) return element;
    return arena_printf(arena, "_rows(%s, %lld)", element, clang_getNumElements(type));
}

/* For a pointer, or an array parameter. Null if NumPy has no such elements. */
static const char *pointer_kind(const struct module *module, CXType type) {
    CXType target = is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    bool writes = !clang_isConstQualifiedType(target) &&
                  !(is_array(type) && clang_isConstQualifiedType(type));
    bool is_opaque = target.kind == CXType_Void || is_function(target) ||
                     (target.kind == CXType_Record && !class_of(module, target));
    const char *element = is_opaque ? "None" : element_type(module, target);
    if (!element) return NULL;
    long long least = clang_getArraySize(type), alignment = clang_Type_getAlignOf(target);
    return arena_printf(module->arena, "_Pointer(%s, writes=%s, alignment=%lld%s)", element,
                        writes ? "True" : "False", is_opaque ? 1 : MAX(alignment, 1),
                        least > 0 ? arena_printf(module->arena, ", least=%lld", least) : "");
}

/* Whether ctypes lays it out as C does, and with `by_value` also passes it so. */
static bool is_plain(struct arena *arena, CXType type, bool by_value) {
    type = essence(type);
    if (is_array(type))
        return (!by_value || clang_getArraySize(type) > 0) &&
               is_plain(arena, clang_getArrayElementType(type), by_value);
    if (type.kind != CXType_Record) return scalar_type(arena, type);
    cursor_list fields = fields_of(arena, type);
    for_each (field, fields) {
        CXType own = clang_getCursorType(*field);
        if (clang_Cursor_isBitField(*field) || !is_plain(arena, own, by_value) ||
            (by_value && essence(own).kind == CXType_LongDouble))
            return false;
    }
    return fields.count && has_natural_layout(arena, type) && !(by_value && is_union(type));
}

static const char *value_type(const struct module *module, CXType type) {
    if (essence(type).kind == CXType_Void) return "None";
    return is_plain(module->arena, type, true) ? stored_type(module, type) : NULL;
}

static const char *callback_type(const struct module *module, CXType function) {
    const char *text = value_type(module, clang_getResultType(function));
    if (clang_isFunctionTypeVariadic(function) ||
        essence(clang_getResultType(function)).kind == CXType_Record)
        return NULL;
    for (int i = 0; text && i < clang_getNumArgTypes(function); i++) {
        const char *parameter = value_type(module, clang_getArgType(function, i));
        text = parameter ? arena_printf(module->arena, "%s, %s", text, parameter) : NULL;
    }
    return text ? arena_printf(module->arena, "_c.CFUNCTYPE(%s)", text) : NULL;
}

static const char *parameter_kind(const struct module *module, CXType type) {
    type = essence(type);
    if (is_function(type)) return callback_type(module, type);
    if (is_function(clang_getPointeeType(type)))
        return callback_type(module, clang_getPointeeType(type));
    return type.kind == CXType_Pointer || is_array(type) ? pointer_kind(module, type)
                                                         : value_type(module, type);
}

static const char *field_name(struct arena *arena, cursor_list fields, const CXCursor *field) {
    const char *name = name_of(arena, *field);
    return *name ? as_identifier(arena, name)
                 : arena_printf(arena, "_member%td_", field - fields.at);
}

/* What is not plain is packed, with bytes in place of its padding and its bit-fields. */
static void write_fields(const struct module *module, CXType record, cursor_list fields) {
    FILE *out = module->binding->out;
    bool is_packed = !is_plain(module->arena, record, false);
    long long end = 0, size = clang_Type_getSizeOf(record);
    if (is_packed) fputs("    _pack_ = 1\n    _layout_ = \"ms\"\n", out);
    fputs("    _fields_ = (\n", out);
    for_each (field, fields) {
        if (clang_Cursor_isBitField(*field)) continue;
        CXType type = clang_getCursorType(*field);
        long long start = clang_Cursor_getOffsetOfField(*field) / 8;
        if (is_packed && start > end)
            fprintf(out, "        (\"_gap%lld_\", _c.c_uint8 * %lld),\n", end, start - end);
        fprintf(out, "        (\"%s\", %s),\n", field_name(module->arena, fields, field),
                stored_type(module, type));
        end = is_union(record) ? 0 : start + MAX(clang_Type_getSizeOf(type), 0);
    }
    if (is_packed && size > end)
        fprintf(out, "        (\"_gap%lld_\", _c.c_uint8 * %lld),\n", end, size - end);
    fputs("    )\n", out);
}

static void write_record(const struct module *module, CXType record, const char *name) {
    struct arena *arena = module->arena;
    FILE *out = module->binding->out;
    fprintf(out, "\n\nclass %s(_Fields, _c.%s):\n", name, is_union(record) ? "Union" : "Structure");
    cursor_list fields = fields_of(arena, record);
    const char *unnamed = "";
    for_each (field, fields) {
        bool has_name = *name_of(arena, *field), is_bit_field = clang_Cursor_isBitField(*field);
        if (!has_name && !is_bit_field)
            unnamed = arena_printf(arena, "%s\"%s\", ", unnamed, field_name(arena, fields, field));
        if (has_name && is_bit_field)
            fprintf(out, "    %s = _Bits(%lld, %d, %s)\n", field_name(arena, fields, field),
                    clang_Cursor_getOffsetOfField(*field), clang_getFieldDeclBitWidth(*field),
                    is_signed(clang_getCursorType(*field)) ? "True" : "False");
    }
    if (*unnamed) fprintf(out, "    _anonymous_ = (%s)\n", unnamed);
    write_fields(module, record, fields);
}

/* They come after all classes, since they may point to any. */
static void write_pointer_fields(const struct module *module, CXType record, const char *name) {
    FILE *out = module->binding->out;
    cursor_list fields = fields_of(module->arena, record);
    bool is_open = false;
    for_each (field, fields) {
        CXType type = essence(clang_getCursorType(*field));
        const char *kind = type.kind == CXType_Pointer ? pointer_kind(module, type) : NULL;
        if (!kind) continue;
        if (!is_open) fprintf(out, "\n\n%s._pointers_ = {\n", name);
        is_open = true;
        fprintf(out, "    \"%s\": %s,\n", field_name(module->arena, fields, field), kind);
    }
    if (is_open) fputs("}\n", out);
}

/* Its constants are the module's too, as in C. */
static void write_enum(struct module *module, CXCursor declaration, const char *name) {
    struct arena *arena = module->arena;
    FILE *out = module->binding->out;
    cursor_list members = children_of(arena, declaration);
    fprintf(out, "\n\n%s = _enum.IntEnum(\"%s\", {\n", name, name);
    for_each (member, members)
        if (member->kind == CXCursor_EnumConstantDecl)
            fprintf(out, "    \"%s\": %s,\n", as_identifier(arena, name_of(arena, *member)),
                    value_of(arena, *member));
    fputs("})\n", out);
    for_each (member, members)
        if (member->kind == CXCursor_EnumConstantDecl)
            fprintf(out, "%s = %s(%s)\n", claim_name(module, name_of(arena, *member)), name,
                    value_of(arena, *member));
}

static void write_type(struct module *module, unsigned number) {
    struct arena *arena = module->arena;
    CXCursor declaration = module->types.at[number];
    if (declaration.kind == CXCursor_TypedefDecl || !clang_isCursorDefinition(declaration)) return;
    const char *name = module->type_names[number] =
        claim_name(module, clang_Cursor_isAnonymous(declaration)
                               ? arena_printf(arena, "_Unnamed%u_", number)
                               : text_of(arena, clang_getCursorSpelling(declaration)));
    if (declaration.kind == CXCursor_EnumDecl)
        write_enum(module, declaration, name);
    else
        write_record(module, clang_getCursorType(declaration), name);
}

static void write_types(struct module *module) {
    for (unsigned i = 0; i < module->types.count; i++) write_type(module, i);
    for (unsigned i = 0; i < module->types.count; i++) {
        CXCursor declaration = module->types.at[i];
        CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
        const char *own = name_of(module->arena, declaration), *name = class_of(module, type);
        if (!name) continue;
        if (declaration.kind != CXCursor_TypedefDecl)
            write_pointer_fields(module, type, name);
        else if (strcmp(own,
                        text_of(module->arena, clang_getCursorSpelling(declaration_of(type)))) != 0)
            fprintf(module->binding->out, "\n\n%s = %s\n", claim_name(module, own), name);
    }
}

static bool refuse(const struct module *module, CXCursor function, const char *part, CXType type) {
    const char *spelling = text_of(module->arena, clang_getTypeSpelling(type));
    warn_unbound(module->binding, function,
                 arena_printf(module->arena, "%s has the type '%s', which Python cannot pass%s",
                              part, spelling,
                              essence(type).kind == CXType_Record ? "; use a pointer to it" : ""));
    return false;
}

static bool write_function(const struct module *module, CXCursor function, const char *name) {
    struct arena *arena = module->arena;
    CXType type = clang_getCursorType(function);
    const char *obstacle = type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type)
                               ? "it takes variable arguments"
                           : clang_getCursorVisibility(function) == CXVisibility_Hidden
                               ? "it is hidden from other libraries"
                               : NULL;
    if (obstacle) return warn_unbound(module->binding, function, obstacle), false;
    const char *kinds = value_type(module, clang_getResultType(type)), *names = "";
    if (!kinds) return refuse(module, function, "its result", clang_getResultType(type));
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        const char *own = name_of(arena, clang_Cursor_getArgument(function, i)),
                   *kind = parameter_kind(module, clang_getArgType(type, i));
        own = *own ? as_identifier(arena, own) : arena_printf(arena, "_%d", i + 1);
        if (!kind)
            return refuse(module, function, arena_printf(arena, "its parameter '%s'", own),
                          clang_getArgType(type, i));
        kinds = arena_printf(arena, "%s,\n    %s", kinds, kind);
        names = arena_printf(arena, "%s%s%s", names, i ? ", " : "", own);
    }
    const char *symbol = text_of(arena, clang_Cursor_getMangling(function));
    fprintf(module->binding->out,
            "\n\n@_bind(\n    _library[%s],\n    %s,\n)\ndef %s(%s):\n    \"\"\"%s\"\"\"\n",
            strcmp(symbol, name_of(arena, function))
                ? arena_printf(arena, "b%s.decode()", quoted(arena, symbol))
                : arena_printf(arena, "\"%s\"", symbol),
            kinds, name, names, spell_prototype(arena, function));
    return true;
}

unsigned write_python(const struct binding *binding, const char *library, const char *support) {
    struct arena *arena = binding->arena;
    struct module module = {binding, arena, .types = find_types(binding, NULL)};
    module.type_names = new_array(arena, const char *, module.types.count);
    const char **names = new_array(arena, const char *, binding->functions.count);
    for (unsigned i = 0; i < binding->functions.count; i++)
        names[i] = claim_name(&module, name_of(arena, binding->functions.at[i]));
    fprintf(binding->out, "# Written by 'lockstep bind' from %s. Do not edit.\n%s\n\n",
            quoted(arena, binding->source), support);
    fprintf(binding->out, "_library = _load(b%s)\n", quoted(arena, library));
    write_types(&module);
    unsigned bound = 0;
    for (unsigned i = 0; i < binding->functions.count; i++)
        bound += write_function(&module, binding->functions.at[i], names[i]);
    return bound;
}

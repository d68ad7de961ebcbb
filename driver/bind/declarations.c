/* Spells declarations from types, so that they depend on no macro and on no expression. */
#include "bind.h"

#include <stdlib.h>
#include <string.h>

#define CXX_KEYWORDS                                                                               \
    " and catch class delete explicit friend namespace new not operator or private protected "     \
    "public template this throw try typename using virtual xor "

static const char *declare(struct arena *arena, CXType type, const char *inner, int depth);

static const char *joined(struct arena *arena, const char *left, const char *right) {
    return arena_printf(arena, "%s%s%s", left, *left && *right && *right != '[' ? " " : "", right);
}

static const char *with_qualifiers(struct arena *arena, CXType type, const char *rest) {
    if (clang_isRestrictQualifiedType(type)) rest = joined(arena, "__restrict", rest);
    if (clang_isVolatileQualifiedType(type)) rest = joined(arena, "volatile", rest);
    return clang_isConstQualifiedType(type) ? joined(arena, "const", rest) : rest;
}

/* In a packed struct, each field says what takes it to its place. */
static const char *spell_field(struct arena *arena, CXCursor field, bool is_packed, long long *end,
                               int depth) {
    CXType type = clang_getCursorType(field);
    const char *text = declare(arena, type, name_of(arena, field), depth);
    long long start = clang_Cursor_getOffsetOfField(field), alignment = 1, before = *end;
    if (clang_Cursor_isBitField(field)) {
        int bits = clang_getFieldDeclBitWidth(field);
        *end = start + bits;
        text = arena_printf(arena, "%s : %d", text, bits);
        for (; is_packed && before < start; before += 64)
            text =
                arena_printf(arena, "unsigned long long : %lld; %s", MIN(start - before, 64), text);
        return text;
    }
    *end = start + 8 * MAX(clang_Type_getSizeOf(type), 0);
    while (is_packed && round_up(before, 8 * alignment) < start) alignment *= 2;
    return alignment > 1 ? arena_printf(arena, "%s __attribute__((aligned(%lld)))", text, alignment)
                         : text;
}

static bool is_beyond_signed(struct arena *arena, CXCursor enumerator) {
    return clang_getEnumConstantDeclValue(enumerator) < 0 && *value_of(arena, enumerator) != '-';
}

static const char *spell_body(struct arena *arena, CXCursor declaration, int depth) {
    CXType type = clang_getCursorType(declaration);
    bool is_enum = declaration.kind == CXCursor_EnumDecl,
         is_packed = is_enum ? clang_Type_getSizeOf(type) < 4 : !has_natural_layout(arena, type);
    cursor_list members = is_enum ? children_of(arena, declaration) : fields_of(arena, type);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    long long end = 0;
    for_each (member, members) {
        if (member->kind == CXCursor_EnumConstantDecl)
            fprintf(out, "%*s%s = %s%s,\n", 4 * depth + 4, "", name_of(arena, *member),
                    value_of(arena, *member), is_beyond_signed(arena, *member) ? "u" : "");
        else if (!is_enum)
            fprintf(out, "%*s%s;\n", 4 * depth + 4, "",
                    spell_field(arena, *member, is_packed, &end, depth + 1));
    }
    fprintf(out, "%*s}", 4 * depth, "");
    if (is_packed && is_enum) fputs(" __attribute__((packed))", out);
    if (is_packed && !is_enum)
        fprintf(out, " __attribute__((packed, aligned(%lld)))", clang_Type_getAlignOf(type));
    fclose(out);
    const char *body = arena_printf(arena, "{\n%s", text);
    free(text);
    return body;
}

const char *spell_tag(struct arena *arena, CXCursor declaration) {
    return joined(arena,
                  declaration.kind == CXCursor_EnumDecl    ? "enum"
                  : declaration.kind == CXCursor_UnionDecl ? "union"
                                                           : "struct",
                  name_of(arena, declaration));
}

/* The typedef that declares a type with no name of its own stands for it everywhere else. */
static const char *spell_base(struct arena *arena, CXType type, int depth) {
    CXCursor declaration = declaration_of(type);
    if (type.kind == CXType_Bool) return "bool";
    if (type.kind == CXType_Atomic)
        return arena_printf(arena, "_Atomic(%s)",
                            declare(arena, clang_Type_getValueType(type), "", depth));
    if (type.kind == CXType_Vector || type.kind == CXType_ExtVector)
        return arena_printf(arena, "__attribute__((vector_size(%lld))) %s",
                            clang_Type_getSizeOf(type),
                            declare(arena, clang_getElementType(type), "", depth));
    if ((type.kind == CXType_Record || type.kind == CXType_Enum) &&
        clang_Cursor_isAnonymous(declaration))
        return joined(arena, spell_tag(arena, declaration), spell_body(arena, declaration, depth));
    if (type.kind != CXType_Typedef) type = clang_getCanonicalType(type);
    return text_of(arena, clang_getTypeSpelling(clang_getUnqualifiedType(type)));
}

static const char *spell_parameters(struct arena *arena, CXType type, CXCursor function) {
    const char *text = "";
    bool has_names = !clang_Cursor_isNull(function);
    int count = has_names ? clang_Cursor_getNumArguments(function) : clang_getNumArgTypes(type);
    for (int i = 0; i < count; i++) {
        CXCursor parameter = has_names ? clang_Cursor_getArgument(function, i) : function;
        const char *name = has_names ? name_of(arena, parameter) : "";
        /* It is a keyword in C++, which may include the header too. */
        if (is_listed(CXX_KEYWORDS, name)) name = arena_printf(arena, "%s_", name);
        CXType own = resolve(clang_getArgType(type, i));
        if (own.kind == CXType_VariableArray)
            name = arena_printf(arena, "%s[]", name), own = clang_getArrayElementType(own);
        text = arena_printf(arena, "%s%s%s", text, i ? ", " : "", declare(arena, own, name, 0));
    }
    if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type))
        return arena_printf(arena, "(%s, ...)", text);
    return arena_printf(arena, "(%s)",
                        *text || (type.kind != CXType_FunctionProto && !has_names) ? text : "void");
}

static const char *declare(struct arena *arena, CXType type, const char *inner, int depth) {
    type = resolve(type);
    if (type.kind == CXType_Pointer)
        return declare(arena, clang_getPointeeType(type),
                       arena_printf(arena, "*%s", with_qualifiers(arena, type, inner)), depth);
    if (!is_array(type) && !is_function(type))
        return with_qualifiers(arena, type, joined(arena, spell_base(arena, type, depth), inner));
    if (*inner == '*') inner = arena_printf(arena, "(%s)", inner);
    if (is_function(type))
        return declare(arena, clang_getResultType(type),
                       arena_printf(arena, "%s%s", inner,
                                    spell_parameters(arena, type, clang_getNullCursor())),
                       depth);
    const char *length = type.kind == CXType_ConstantArray
                             ? arena_printf(arena, "%lld", clang_getArraySize(type))
                         : type.kind == CXType_VariableArray ? "*"
                                                             : "";
    return with_qualifiers(arena, type,
                           declare(arena, clang_getArrayElementType(type),
                                   arena_printf(arena, "%s[%s]", inner, length), depth));
}

const char *spell_prototype(struct arena *arena, CXCursor function) {
    CXType type = clang_getCursorType(function);
    return declare(arena, clang_getCursorResultType(function),
                   arena_printf(arena, "%s%s", name_of(arena, function),
                                spell_parameters(arena, type, function)),
                   0);
}

const char *spell_definition(struct arena *arena, CXCursor declaration) {
    if (declaration.kind != CXCursor_TypedefDecl)
        return joined(arena, spell_tag(arena, declaration), spell_body(arena, declaration, 0));
    const char *name = name_of(arena, declaration);
    CXType type = resolve(clang_getTypedefDeclUnderlyingType(declaration));
    long long alignment = clang_Type_getAlignOf(clang_getCursorType(declaration));
    bool declares_body = strcmp(spell_base(arena, type, 0), name) == 0;
    if (alignment > 0 && alignment != clang_Type_getAlignOf(type))
        name = arena_printf(arena, "%s __attribute__((aligned(%lld)))", name, alignment);
    if (!declares_body) return joined(arena, "typedef", declare(arena, type, name, 0));
    CXCursor body = declaration_of(type);
    return arena_printf(arena, "typedef %s %s",
                        with_qualifiers(arena, type, spell_definition(arena, body)), name);
}

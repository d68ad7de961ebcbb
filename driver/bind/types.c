/* Finds the types that the bound functions need. */
#include "bind.h"

#include <string.h>

struct search {
    struct arena *arena;
    bool (*is_given)(CXCursor declaration);
    cursor_list all, seen, found;
    /* Those that are only pointed to can wait, which breaks every cycle. */
    ARRAY_OF(CXType) pointed_to;
};

static void visit(struct search *search, CXType type, bool is_held);

/* In "typedef struct {...} name, *pointer", the second needs the first. */
static void visit_namer(struct search *search, CXCursor declaration) {
    if (*name_of(search->arena, declaration) || clang_Cursor_isAnonymous(declaration)) return;
    const char *name = text_of(search->arena, clang_getCursorSpelling(declaration));
    for_each (each, search->all)
        if (each->kind == CXCursor_TypedefDecl && strcmp(name_of(search->arena, *each), name) == 0)
            visit(search, clang_getCursorType(*each), false);
}

static void visit_declared(struct search *search, CXType type, bool is_held) {
    CXCursor declaration = declaration_of(type);
    bool is_given = search->is_given && search->is_given(declaration),
         is_new = !is_among(search->seen, declaration);
    if (type.kind == CXType_Record && !is_held && *name_of(search->arena, declaration)) {
        if (is_new) push(search->arena, search->pointed_to, type);
        return;
    }
    if (is_new) push(search->arena, search->seen, declaration);
    /* What a typedef names may be held now, though it was only pointed to before. */
    if (type.kind == CXType_Typedef && !is_given)
        visit(search, clang_getTypedefDeclUnderlyingType(declaration), is_held && !is_new);
    if (!is_new) return;
    if (type.kind == CXType_Record && !is_given) {
        cursor_list fields = fields_of(search->arena, type);
        for_each (field, fields) visit(search, clang_getCursorType(*field), true);
    }
    push(search->arena, search->found, declaration);
    if (type.kind == CXType_Typedef && is_held) visit_declared(search, type, true);
    if (type.kind != CXType_Typedef) visit_namer(search, declaration);
}

static void visit(struct search *search, CXType type, bool is_held) {
    type = resolve(type);
    if (type.kind == CXType_Pointer) {
        visit(search, clang_getPointeeType(type), false);
    } else if (is_array(type)) {
        visit(search, clang_getArrayElementType(type), true);
    } else if (type.kind == CXType_Atomic) {
        visit(search, clang_Type_getValueType(type), true);
    } else if (is_function(type)) {
        visit(search, clang_getResultType(type), false);
        for (int i = 0; i < clang_getNumArgTypes(type); i++)
            visit(search, clang_getArgType(type, i), false);
    } else if (type.kind == CXType_Typedef || type.kind == CXType_Record ||
               type.kind == CXType_Enum) {
        visit_declared(search, type, is_held);
    }
}

cursor_list find_types(const struct binding *binding, bool (*is_given)(CXCursor declaration)) {
    struct search search = {binding->arena, .is_given = is_given};
    search.all = children_of(binding->arena, clang_getTranslationUnitCursor(binding->unit));
    for_each (function, binding->functions) {
        visit(&search, clang_getCursorResultType(*function), true);
        for (int i = 0; i < clang_Cursor_getNumArguments(*function); i++)
            visit(&search, clang_getCursorType(clang_Cursor_getArgument(*function, i)), true);
    }
    for (unsigned i = 0; i < search.pointed_to.count; i++)
        visit(&search, search.pointed_to.at[i], true);
    return search.found;
}

/* `lockstep bind`: docs/bind.md describes it. */
#ifndef LOCKSTEP_BIND_H
#define LOCKSTEP_BIND_H

#include "support/arena.h"

#include <clang-c/Index.h>
#include <stdio.h>

typedef ARRAY_OF(CXCursor) cursor_list;

struct binding {
    struct arena *arena;
    CXTranslationUnit unit;
    /* The source's name without its folder, and that without its suffix. */
    const char *source, *stem;
    /* Those that ordinary code in another file can call, in the source's order. */
    cursor_list functions;
    FILE *out;
};

/* functions.c */
void find_functions(struct binding *binding);
void warn_unbound(const struct binding *binding, CXCursor function, const char *reason);

/* cursors.c */
/* Disposes of the string. */
const char *text_of(struct arena *arena, CXString string);
/* Empty for a struct, an enum or a field that has none. */
const char *name_of(struct arena *arena, CXCursor cursor);
cursor_list children_of(struct arena *arena, CXCursor parent);
cursor_list fields_of(struct arena *arena, CXType record);
bool is_among(cursor_list cursors, CXCursor cursor);
/* A literal of the same bytes, in C and in Python. */
const char *quoted(struct arena *arena, const char *text);
/* Each of the words has a space on both sides. */
bool is_listed(const char *words, const char *word);
/* For what a macro declares, these go by where the macro is used. */
CXFile file_of(CXCursor cursor);
bool is_in_source(CXCursor cursor);
/* One cursor for all of a type's declarations: its definition, if it has one. */
CXCursor declaration_of(CXType type);
/* Sees through __typeof__ and the like, which may name what is not bound. */
CXType resolve(CXType type);
const char *value_of(struct arena *arena, CXCursor enumerator);
static inline bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}
static inline bool is_function(CXType type) {
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}
static inline bool is_union(CXType type) {
    return clang_getCursorKind(clang_getTypeDeclaration(type)) == CXCursor_UnionDecl;
}
/* Whether the struct is laid out as it would be with no attribute and no pragma. */
bool has_natural_layout(struct arena *arena, CXType record);
static inline long long round_up(long long number, long long unit) {
    return (number + unit - 1) / unit * unit;
}

/* types.c. The structs, unions, enums and typedefs that the functions need, each after those that
 * it holds. The search does not enter those for which `is_given` holds, if that is not null. */
cursor_list find_types(const struct binding *binding, bool (*is_given)(CXCursor declaration));

/* declarations.c */
const char *spell_prototype(struct arena *arena, CXCursor function);
const char *spell_tag(struct arena *arena, CXCursor declaration);
/* Of a struct, union or enum that has a name of its own, or of a typedef. */
const char *spell_definition(struct arena *arena, CXCursor declaration);

/* header.c and python.c. They return the number of functions that they have bound. */
unsigned write_header(const struct binding *binding);
unsigned write_python(const struct binding *binding, const char *library, const char *support);

#endif

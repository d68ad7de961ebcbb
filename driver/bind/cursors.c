/* Short forms of libclang's API. */
#include "bind.h"

#include <string.h>

const char *text_of(struct arena *arena, CXString string) {
    const char *text = arena_printf(arena, "%s", clang_getCString(string) ?: "");
    clang_disposeString(string);
    return text;
}

const char *name_of(struct arena *arena, CXCursor cursor) {
    const char *name = text_of(arena, clang_getCursorSpelling(cursor));
    if (cursor.kind == CXCursor_FieldDecl) return strchr(name, '(') ? "" : name;
    if (cursor.kind != CXCursor_StructDecl && cursor.kind != CXCursor_UnionDecl &&
        cursor.kind != CXCursor_EnumDecl)
        return name;
    /* libclang lends it a typedef's name, but then does not put the keyword before that. */
    const char *type = text_of(arena, clang_getTypeSpelling(clang_getCursorType(cursor)));
    return clang_Cursor_isAnonymous(cursor) || !strchr(type, ' ') ? "" : name;
}

struct collection {
    struct arena *arena;
    cursor_list cursors;
};

static enum CXVisitorResult collect_field(CXCursor cursor, CXClientData data) {
    struct collection *collection = data;
    push(collection->arena, collection->cursors, cursor);
    return CXVisit_Continue;
}

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    collect_field(cursor, data);
    return CXChildVisit_Continue;
}

cursor_list children_of(struct arena *arena, CXCursor parent) {
    struct collection collection = {.arena = arena};
    clang_visitChildren(parent, collect_child, &collection);
    return collection.cursors;
}

cursor_list fields_of(struct arena *arena, CXType record) {
    struct collection collection = {.arena = arena};
    clang_Type_visitFields(record, collect_field, &collection);
    return collection.cursors;
}

bool is_among(cursor_list cursors, CXCursor cursor) {
    for_each (each, cursors)
        if (clang_equalCursors(*each, cursor)) return true;
    return false;
}

CXCursor declaration_of(CXType type) {
    CXCursor first = clang_getCanonicalCursor(clang_getTypeDeclaration(type)),
             definition = clang_getCursorDefinition(first);
    return clang_Cursor_isNull(definition) ? first : definition;
}

const char *value_of(struct arena *arena, CXCursor enumerator) {
    CXType type = clang_getEnumDeclIntegerType(clang_getCursorSemanticParent(enumerator));
    return clang_getCanonicalType(type).kind <= CXType_UInt128
               ? arena_printf(arena, "%llu", clang_getEnumConstantDeclUnsignedValue(enumerator))
               : arena_printf(arena, "%lld", clang_getEnumConstantDeclValue(enumerator));
}

bool has_natural_layout(struct arena *arena, CXType record) {
    cursor_list fields = fields_of(arena, record);
    long long end = 0, alignment = 1;
    for_each (field, fields) {
        CXType type = clang_getCanonicalType(clang_getCursorType(*field));
        long long unit = 8 * clang_Type_getAlignOf(type),
                  bits = 8 * MAX(clang_Type_getSizeOf(type), 0), start = round_up(end, unit);
        bool is_bit_field = clang_Cursor_isBitField(*field);
        if (is_bit_field) bits = clang_getFieldDeclBitWidth(*field);
        if (is_bit_field && bits && end + bits <= start) start = end;
        if (is_union(record)) start = 0;
        if (start != clang_Cursor_getOffsetOfField(*field)) return false;
        end = MAX(end, start + bits);
        if (!is_bit_field || *name_of(arena, *field)) alignment = MAX(alignment, unit / 8);
    }
    return alignment == clang_Type_getAlignOf(record) &&
           round_up(end, 8 * alignment) == 8 * clang_Type_getSizeOf(record);
}

CXFile file_of(CXCursor cursor) {
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

bool is_in_source(CXCursor cursor) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    return file_of(cursor) &&
           clang_Location_isFromMainFile(clang_getLocationForOffset(unit, file_of(cursor), 0));
}

CXType resolve(CXType type) {
    return type.kind == CXType_Unexposed || type.kind == CXType_Auto ||
                   type.kind == CXType_Elaborated
               ? clang_getCanonicalType(type)
               : type;
}

bool is_listed(const char *words, const char *word) {
    for (const char *found = words; *word && (found = strstr(found + 1, word));)
        if (found[-1] == ' ' && found[strlen(word)] == ' ') return true;
    return false;
}

const char *quoted(struct arena *arena, const char *text) {
    char *literal = arena_alloc(arena, 4 * strlen(text) + 3), *end = literal;
    *end++ = '"';
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < ' ' || *next > '~' || *next == '"' || *next == '\\')
            end += sprintf(end, "\\%03o", *next);
        else
            *end++ = (char)*next;
    }
    *end = '"';
    return literal;
}

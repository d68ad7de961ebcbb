/* Finds the functions to bind. main.c makes each of the header's attributes an annotation. */
#include "bind.h"

#include <string.h>

void warn_unbound(const struct binding *binding, CXCursor function, const char *reason) {
    CXString file;
    unsigned line, column;
    clang_getPresumedLocation(clang_getCursorLocation(function), &file, &line, &column);
    fprintf(stderr, "%s:%u:%u: warning: '%s' is not bound: %s\n", text_of(binding->arena, file),
            line, column, name_of(binding->arena, function), reason);
}

struct marks {
    struct arena *arena;
    bool is_spmd, is_kernel;
};

static enum CXChildVisitResult read_mark(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    struct marks *marks = data;
    if (cursor.kind == CXCursor_AnnotateAttr || cursor.kind == CXCursor_CallExpr) {
        const char *name = name_of(marks->arena, cursor);
        marks->is_kernel |= strcmp(name, "lockstep:kernel") == 0;
        marks->is_spmd |=
            strcmp(name, "lockstep:spmd") == 0 || strcmp(name, "__lockstep_foreach") == 0;
    }
    return CXChildVisit_Recurse;
}

/* A function that is defined by a header is part of the file; one that is only declared is not. */
static bool is_offered(CXCursor function) {
    CXCursor definition = clang_getCursorDefinition(function);
    CXSourceLocation place = clang_getCursorLocation(function);
    if (!clang_Cursor_isNull(definition))
        return clang_equalCursors(function, definition) && !clang_Location_isInSystemHeader(place);
    return is_in_source(function);
}

static const char *find_obstacle(CXCursor function, struct marks marks) {
    if (marks.is_kernel)
        return "it is a kernel; call ls_launch in an __spmd function, and bind that";
    if (clang_getCursorLinkage(function) != CXLinkage_External) return "it is static";
    if (clang_Cursor_isFunctionInlined(function) &&
        clang_Cursor_getStorageClass(function) != CX_SC_Extern)
        return "it is inline, and so may have no symbol; make it 'extern inline'";
    return NULL;
}

void find_functions(struct binding *binding) {
    cursor_list all = children_of(binding->arena, clang_getTranslationUnitCursor(binding->unit)),
                seen = {0};
    for_each (each, all) {
        if (each->kind != CXCursor_FunctionDecl || !is_offered(*each)) continue;
        struct marks marks = {.arena = binding->arena};
        clang_visitChildren(*each, read_mark, &marks);
        if ((!marks.is_spmd && !marks.is_kernel) ||
            strcmp(name_of(binding->arena, *each), "main") == 0 ||
            is_among(seen, clang_getCanonicalCursor(*each)))
            continue;
        push(binding->arena, seen, clang_getCanonicalCursor(*each));
        const char *obstacle = find_obstacle(*each, marks);
        if (obstacle)
            warn_unbound(binding, *each, obstacle);
        else
            push(binding->arena, binding->functions, *each);
    }
}

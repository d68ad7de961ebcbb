#include "line_tracking.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>

namespace lockstep {

// The text shows a header that comes later, and one that has been preprocessed already.
bool LineTracking::expects_annotations() {
    if (!source_names_header) {
        const clang::SourceManager &sources = preprocessor.getSourceManager();
        source_names_header = sources.getBufferData(sources.getMainFileID()).contains("lockstep");
    }
    return *source_names_header || preprocessor.isMacroDefined("__LOCKSTEP__");
}

void LineTracking::withhold_from(clang::FunctionDecl *function) {
    // Any attribute makes each call of its function slower to compile.
    if (emitted) std::exchange(emitted, nullptr)->dropAttr<clang::NoDebugAttr>();
    // A precompiled header would keep the attribute for all its users.
    if (preprocessor.TUKind != clang::TU_Complete || !function->doesThisDeclarationHaveABody() ||
        function->hasAttr<clang::NoDebugAttr>())
        return;
    // Clang emits such a function at once, and the others at the end of the file. A C99 inline one
    // it emits as soon as it is declared `extern`.
    clang::ASTContext &context = function->getASTContext();
    bool is_due = context.DeclMustBeEmitted(function);
    if ((is_due || function->isExternallyVisible()) && expects_annotations()) return;
    if (is_due)
        emitted = function;
    else
        deferred.push_back(function);
    function->addAttr(clang::NoDebugAttr::CreateImplicit(context));
}

void LineTracking::restore() {
    for (clang::FunctionDecl *function : deferred)
        for (clang::FunctionDecl *declaration : function->redecls())
            declaration->dropAttr<clang::NoDebugAttr>();
}

} // namespace lockstep

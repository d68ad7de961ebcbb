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
    // Clang emits such a function at once, and the others at the end of the file.
    clang::ASTContext &context = function->getASTContext();
    if (!context.DeclMustBeEmitted(function))
        deferred.push_back(function);
    else if (expects_annotations())
        return;
    else
        emitted = function;
    function->addAttr(clang::NoDebugAttr::CreateImplicit(context));
}

void LineTracking::restore() {
    for (clang::FunctionDecl *function : deferred)
        for (clang::FunctionDecl *declaration : function->redecls())
            declaration->dropAttr<clang::NoDebugAttr>();
}

} // namespace lockstep

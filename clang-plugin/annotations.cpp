// The `lockstep` attribute. Clang keeps no attribute of a plugin's own, so each becomes an
// `annotate` attribute, which reaches the IR in the forms of core/host/host.h.
#include "annotation_rules.h"
#include "host/host.h"
#include "line_tracking.h"
#include "plugin.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/CodeGenOptions.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep {
namespace {

using namespace clang;

void annotate(Decl *decl, const llvm::Twine &text) {
    decl->addAttr(AnnotateAttr::CreateImplicit(decl->getASTContext(), text.str(), nullptr, 0));
}

bool has_annotation(const Decl *decl, llvm::StringRef prefix) {
    return llvm::any_of(decl->specific_attrs<AnnotateAttr>(), [&](const AnnotateAttr *attribute) {
        return attribute->getAnnotation().starts_with(prefix);
    });
}

bool has_kind(const VarDecl *variable, llvm::StringRef kind) {
    return variable->hasAttrs() &&
           has_annotation(variable, (LOCKSTEP_LOCAL_ANNOTATION + kind).str());
}

void refuse(const Decl *decl, const llvm::Twine &message) {
    DiagnosticsEngine &engine = decl->getASTContext().getDiagnostics();
    engine.Report(decl->getLocation(), engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << message.str();
}

annotated subject_of(const Decl *decl) {
    if (isa<FunctionDecl>(decl)) return ON_FUNCTION;
    if (isa<ParmVarDecl>(decl)) return ON_PARAMETER;
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (variable && variable->hasLocalStorage()) return ON_LOCAL;
    return variable && variable->isStaticLocal() ? ON_STATIC_LOCAL : ON_OTHER;
}

// `gang` may be null.
void apply(Decl *decl, llvm::StringRef kind, bool has_gang, const Expr *gang) {
    // Clang has reported a faulty expression already.
    bool is_readable = gang && !gang->containsErrors();
    std::optional<llvm::APSInt> lanes;
    if (is_readable && gang->getType()->isIntegerType())
        lanes = gang->getIntegerConstantExpr(decl->getASTContext());
    gang_argument argument = !has_gang ? NO_GANG : is_readable && !lanes ? BAD_GANG : CONSTANT_GANG;
    annotated subject = subject_of(decl);
    if (const char *misuse = misuse_of_annotation(kind.str().c_str(), subject, argument))
        return refuse(decl, misuse);
    if (subject == ON_FUNCTION) {
        annotate(decl, LOCKSTEP_FUNCTION_ANNOTATION + kind + "=");
        if (lanes)
            annotate(decl, LOCKSTEP_FUNCTION_ANNOTATION "gang=" + llvm::toString(*lanes, 10));
    } else if (subject != ON_STATIC_LOCAL) {
        // The name is added later: a prototype's may differ from the definition's.
        annotate(decl, LOCKSTEP_LOCAL_ANNOTATION + kind);
    }
}

struct Attribute : ParsedAttrInfo {
    Attribute() {
        static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, "lockstep"}};
        Spellings = spellings;
        NumArgs = 1;
        OptArgs = 1;
    }

    AttrHandling handleDeclAttribute(Sema & /*sema*/, Decl *decl,
                                     const ParsedAttr &attribute) const override {
        auto argument = [&](unsigned i) {
            return i < attribute.getNumArgs() && attribute.isArgExpr(i) ? attribute.getArgAsExpr(i)
                                                                        : nullptr;
        };
        const auto *text = dyn_cast_or_null<StringLiteral>(argument(0));
        llvm::StringRef kind = text && text->getCharByteWidth() == 1 ? text->getString() : "";
        apply(decl, kind, attribute.getNumArgs() > 1, argument(1));
        return AttributeApplied;
    }
};

const ParsedAttrInfoRegistry::Add<Attribute> registration("lockstep", "");

bool is_scalar(QualType type) {
    return type->isIntegerType() || type->isRealFloatingType() || type->isPointerType();
}

void annotate_lanes(FunctionDecl *function) {
    std::string letters;
    bool has_varying = false;
    for (const ParmVarDecl *parameter : function->parameters()) {
        if (!is_scalar(parameter->getType())) return;
        has_varying |= has_kind(parameter, "varying");
        letters += has_kind(parameter, "uniform") ? 'u' : 'v';
    }
    QualType result = function->getReturnType();
    if (has_varying && !function->isVariadic() && (result->isVoidType() || is_scalar(result)))
        annotate(function, LOCKSTEP_FUNCTION_ANNOTATION "lanes=" + letters);
}

void announce(VarDecl *variable) {
    llvm::StringRef kind = "local";
    for (llvm::StringRef candidate : {"uniform", "varying", "groupshared"}) {
        if (!has_kind(variable, candidate)) continue;
        if (kind != "local")
            refuse(variable, "'" + variable->getName() + "' cannot be both '__" + kind +
                                 "' and '__" + candidate + "'");
        kind = candidate;
    }
    if (variable->hasAttrs())
        llvm::erase_if(variable->getAttrs(), [](const Attr *attribute) {
            const auto *text = dyn_cast<AnnotateAttr>(attribute);
            return text && text->getAnnotation().starts_with(LOCKSTEP_LOCAL_ANNOTATION);
        });
    annotate(variable, LOCKSTEP_LOCAL_ANNOTATION + kind + ":" + variable->getName());
}

using FunctionSet = llvm::SetVector<FunctionDecl *>;

void add_named_functions(Stmt *body, FunctionSet &functions) {
    for (llvm::SmallVector<Stmt *, 32> pending = {body}; !pending.empty();) {
        Stmt *statement = pending.pop_back_val();
        if (!statement) continue;
        if (auto *name = dyn_cast<DeclRefExpr>(statement))
            if (auto *function = dyn_cast<FunctionDecl>(name->getDecl()))
                functions.insert(function);
        llvm::append_range(pending, statement->children());
    }
}

bool is_marker(const FunctionDecl *function) {
    return function->getIdentifier() && is_marker_name(function->getIdentifier()->getNameStart());
}

// The core takes out UBSan's checks too, but cannot tell then that an overflow is undefined. That
// makes loops up to three times as long.
void leave_unchecked(FunctionDecl *function) {
    llvm::StringRef checks[] = {"undefined", "integer", "implicit-conversion", "nullability",
                                "float-divide-by-zero"};
    function->addAttr(
        NoSanitizeAttr::CreateImplicit(function->getASTContext(), checks, std::size(checks)));
}

class Annotator : public ASTConsumer {
  public:
    Annotator(std::shared_ptr<Compilation> compilation, Preprocessor &preprocessor)
        : compilation(std::move(compilation)), lines(preprocessor) {}

    bool HandleTopLevelDecl(DeclGroupRef group) override {
        for (Decl *decl : group) {
            auto *function = dyn_cast<FunctionDecl>(decl);
            if (!function || function->isInvalidDecl()) continue;
            if (is_marker(function)) markers.push_back(function);
            annotate_lanes(function);
            if (function->doesThisDeclarationHaveABody()) read_definition(function);
            if (has_annotation(function, LOCKSTEP_FUNCTION_ANNOTATION))
                compilation->uses_lockstep = true;
            if (compilation->added_line_tables && !compilation->uses_lockstep)
                lines.withhold_from(function);
        }
        return true;
    }

    void HandleTranslationUnit(ASTContext &context) override {
        if (!compilation->uses_lockstep) return;
        lines.restore();
        // -save-temps would leave the passes to a later step, which knows nothing of this one.
        compilation->code_options->DisableLLVMPasses = false;
        if (compilation->code_options->OptimizationLevel == 0) keep_inline_bodies(context);
    }

  private:
    // At -O0 Clang emits the body of a C99 inline function only if it is always inlined.
    void keep_inline_bodies(ASTContext &context) {
        for (size_t i = 0; i < reached.size(); i++) {
            FunctionDecl *function = reached[i]->getDefinition();
            if (!function) continue;
            add_named_functions(function->getBody(), reached);
            if (context.GetGVALinkageForFunction(function) == GVA_AvailableExternally &&
                !function->hasAttr<NoInlineAttr>())
                function->addAttr(AlwaysInlineAttr::CreateImplicit(context));
        }
    }

    // The walk would cost a plain file 2%. A precompiled header's markers do not come by.
    bool names_marker(FunctionDecl *function) const {
        if (!function->getASTContext().getExternalSource() &&
            llvm::none_of(markers, [](const Decl *marker) { return marker->isReferenced(); }))
            return false;
        FunctionSet named;
        add_named_functions(function->getBody(), named);
        return llvm::any_of(named, is_marker);
    }

    void read_definition(FunctionDecl *function) {
        llvm::SmallVector<VarDecl *> locals(function->parameters());
        for (Decl *decl : function->decls()) {
            auto *variable = dyn_cast<VarDecl>(decl);
            if (variable && variable->hasLocalStorage() && !isa<ParmVarDecl>(variable))
                locals.push_back(variable);
            if (auto *prototype = dyn_cast<FunctionDecl>(decl)) annotate_lanes(prototype);
        }
        if (!has_annotation(function, LOCKSTEP_FUNCTION_ANNOTATION) && !names_marker(function) &&
            llvm::none_of(locals, [](const VarDecl *local) { return has_kind(local, ""); }))
            return;
        compilation->uses_lockstep = true;
        reached.insert(function);
        leave_unchecked(function);
        for (VarDecl *local : locals) announce(local);
    }

    std::shared_ptr<Compilation> compilation;
    // SPMD functions, and in the end all that they name.
    FunctionSet reached;
    std::vector<const Decl *> markers;
    LineTracking lines;
};

} // namespace

std::unique_ptr<ASTConsumer> make_annotator(std::shared_ptr<Compilation> compilation,
                                            Preprocessor &preprocessor) {
    return std::make_unique<Annotator>(std::move(compilation), preprocessor);
}

} // namespace lockstep

// Registers the plugin, and tells the core what Clang was asked to do.
#include "plugin.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetOptions.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep {
namespace {

bool picks_vector_instructions(llvm::StringRef feature) {
    feature = feature.drop_front();
    return feature.starts_with("sse") || feature.starts_with("avx") || feature == "ssse3" ||
           feature == "fma";
}

// Without -march, Clang's driver asks for x86-64 and also names a processor to tune for.
bool names_isa(const clang::TargetOptions &target) {
    return target.CPU != "x86-64" || target.TuneCPU.empty() ||
           llvm::any_of(target.FeaturesAsWritten, picks_vector_instructions);
}

void describe_host(Compilation &compilation, clang::CompilerInstance &compiler,
                   llvm::StringRef file) {
    const clang::TargetOptions &target = compiler.getTargetOpts();
    compilation.source_name = file;
    compilation.triple = target.Triple;
    compilation.cpu = target.CPU;
    compilation.features = llvm::join(target.Features, ",");
    for (const std::string &option : compilation.options)
        compilation.option_texts.push_back(option.c_str());

    lockstep_host &host = compilation.host;
    host.source_name = compilation.source_name.c_str();
    host.triple = compilation.triple.c_str();
    host.cpu = compilation.cpu.c_str();
    host.features = compilation.features.c_str();
    host.names_isa = names_isa(target);
    host.position_independent = compiler.getLangOpts().PICLevel != 0;
    if (compiler.getCodeGenOpts().getDebugInfo() > llvm::codegenoptions::LocTrackingOnly)
        host.lines = LOCKSTEP_LINE_TABLES;
    host.options = compilation.option_texts.data();
    host.option_count = compilation.option_texts.size();
    host.diagnose = diagnose;
    host.context = &compiler.getDiagnostics();
}

class Action : public clang::PluginASTAction {
  public:
    ActionType getActionType() override { return AddBeforeMainAction; }

    bool ParseArgs(const clang::CompilerInstance & /*compiler*/,
                   const std::vector<std::string> &arguments) override {
        compilation->options = arguments;
        return true;
    }

  protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                          llvm::StringRef file) override {
        describe_host(*compilation, compiler, file);
        // To a C++ compiler, lockstep.h is as it is without the plugin.
        if (!lockstep_check_options(&compilation->host) || compiler.getLangOpts().CPlusPlus)
            return std::make_unique<clang::ASTConsumer>();

        // It is too late for this once the first annotation has been seen. LineTracking spares
        // other files the cost.
        clang::CodeGenOptions &options = compiler.getCodeGenOpts();
        if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
            options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
            compilation->added_line_tables = true;
        }
        options.PassBuilderCallbacks.emplace_back(
            [shared = compilation](llvm::PassBuilder &builder) { add_passes(builder, shared); });
        compilation->code_options = &options;
        return make_annotator(compilation, compiler.getPreprocessor());
    }

  private:
    std::shared_ptr<Compilation> compilation = std::make_shared<Compilation>();
};

const clang::FrontendPluginRegistry::Add<Action> registration("lockstep", "SPMD programming in C");

} // namespace
} // namespace lockstep

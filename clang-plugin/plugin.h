// What the parts of the Clang plugin offer each other.
#ifndef LOCKSTEP_CLANG_PLUGIN_H
#define LOCKSTEP_CLANG_PLUGIN_H

#include "core.h"

#include <memory>
#include <string>
#include <vector>

namespace clang {
class ASTConsumer;
class CodeGenOptions;
class Preprocessor;
} // namespace clang
namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lockstep {

// One source file's way through the plugin. `host` points into the strings.
struct Compilation {
    lockstep_host host = {};
    std::string source_name, triple, cpu, features;
    std::vector<std::string> options;
    std::vector<const char *> option_texts;

    clang::CodeGenOptions *code_options = nullptr;
    bool uses_lockstep = false;
    // Messages need line tables, but the user did not ask for them.
    bool added_line_tables = false;
};

// Writes into the AST what the core needs to find in the IR.
std::unique_ptr<clang::ASTConsumer> make_annotator(std::shared_ptr<Compilation> compilation,
                                                   clang::Preprocessor &preprocessor);
void add_passes(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation);
// `engine` is a clang::DiagnosticsEngine.
void diagnose(void *engine, lockstep_severity severity, lockstep_location where,
              const char *message);

} // namespace lockstep

#endif

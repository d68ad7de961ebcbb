// Messages need the lines of SPMD code and of its callees, but tracking lines takes a quarter of
// Clang's time at -O0. It cannot be turned on late, only off for single functions.
#ifndef LOCKSTEP_CLANG_LINE_TRACKING_H
#define LOCKSTEP_CLANG_LINE_TRACKING_H

#include <optional>
#include <vector>

namespace clang {
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace lockstep {

class LineTracking {
  public:
    explicit LineTracking(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

    // For each function before the first annotation, and before Clang emits it.
    void withhold_from(clang::FunctionDecl *function);
    // Gives their lines back to the functions that Clang has yet to emit.
    void restore();

  private:
    bool expects_annotations();

    clang::Preprocessor &preprocessor;
    std::optional<bool> source_names_header;
    clang::FunctionDecl *emitted = nullptr;
    std::vector<clang::FunctionDecl *> deferred;
};

} // namespace lockstep

#endif

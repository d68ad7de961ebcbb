// Prints the core's messages as Clang's own, with the line of source and a caret.
#include "plugin.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

namespace lockstep {
namespace {

// Line tables shorten and remap paths, so a name can only be matched from its end.
size_t likeness(std::string_view a, std::string_view b) {
    if (llvm::sys::path::filename(a) != llvm::sys::path::filename(b)) return 0;
    size_t length = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
    return a == b ? length + 1 : length;
}

// Line tables follow #line, as in preprocessed source, so any line of such a file may be meant.
clang::SourceLocation find_place(const clang::SourceManager &sources, lockstep_location where) {
    clang::SourceLocation best;
    size_t best_likeness = 0;
    for (unsigned i = 1; i < sources.local_sloc_entry_size(); i++) {
        const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
        if (!entry.isFile()) continue;
        clang::FileID file =
            sources.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
        unsigned first = where.line, last = where.line;
        if (entry.getFile().hasLineDirectives()) {
            first = 1;
            last = sources.getLineNumber(file, sources.getFileIDSize(file));
        }
        for (unsigned line = first; line <= last; line++) {
            clang::PresumedLoc start =
                sources.getPresumedLoc(sources.translateLineCol(file, line, 1));
            if (start.isInvalid() || start.getLine() != where.line) continue;
            size_t score = likeness(start.getFilename(), where.file);
            // Preprocessed source repeats a line's number, and the text is at its last mention.
            if (score == 0 || score < best_likeness) continue;
            best_likeness = score;
            best = sources.translateLineCol(file, line, where.column);
        }
    }
    return best;
}

} // namespace

void diagnose(void *engine, lockstep_severity severity, lockstep_location where,
              const char *message) {
    using Engine = clang::DiagnosticsEngine;
    auto &diagnostics = *static_cast<Engine *>(engine);
    std::string text = message;
    clang::SourceLocation place;
    if (where.file && where.line) {
        place = find_place(diagnostics.getSourceManager(), where);
        if (place.isInvalid())
            text = std::string(where.file) + ":" + std::to_string(where.line) + ":" +
                   std::to_string(where.column) + ": " + text;
    }
    Engine::Level level = severity == LOCKSTEP_ERROR ? Engine::Error : Engine::Note;
    diagnostics.Report(place, diagnostics.getCustomDiagID(level, "%0")) << text;
}

} // namespace lockstep

// A C interface to LLVM's FileCheck. shim.rs declares the same types.

#include "llvm/ADT/SmallString.h"
#include "llvm/FileCheck/FileCheck.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

#include <optional>

using namespace llvm;

struct Bytes {
    const char *start;
    size_t length;

    StringRef text() const { return {start, length}; }
};

struct Request {
    Bytes directives_name;
    Bytes directives;
    Bytes input;
    const Bytes *prefixes;
    size_t prefix_count;
};

enum class Verdict : int { Matched, Unreadable, Mismatch };

enum class Kind : int { Missing, Excluded, WrongLine, Invalid, NearMiss };

struct Place {
    unsigned line;
    unsigned column;
};

struct Diagnostic {
    Kind kind;
    Place directive;
    Place input;
    Bytes note;
};

using Receiver = void (*)(void *context, const Diagnostic *diagnostic);

// Nothing for a diagnostic that tells of no failure.
static std::optional<Kind> kind_of(const FileCheckDiag &diagnostic) {
    switch (diagnostic.MatchTy) {
    case FileCheckDiag::MatchNoneButExpected:
        return Kind::Missing;
    case FileCheckDiag::MatchFoundButExcluded:
        return Kind::Excluded;
    case FileCheckDiag::MatchFoundButWrongLine:
        return Kind::WrongLine;
    case FileCheckDiag::MatchFoundErrorNote:
    case FileCheckDiag::MatchNoneForInvalidPattern:
        return Kind::Invalid;
    case FileCheckDiag::MatchFuzzy:
        return Kind::NearMiss;
    default:
        return std::nullopt;
    }
}

// Gives `sources` the text with its blanks and line endings made uniform, which `storage` holds.
static StringRef add_source(FileCheck &check, SourceMgr &sources, StringRef name, StringRef text,
                            SmallVectorImpl<char> &storage) {
    auto original = MemoryBuffer::getMemBuffer(text, name, /*RequiresNullTerminator=*/false);
    StringRef canonical = check.CanonicalizeFile(*original, storage);
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(canonical, name), SMLoc());
    return canonical;
}

// Why directives are unreadable is printed to stderr. Why they do not match goes to `receive`.
extern "C" Verdict trimaran_file_check(const Request *request, Receiver receive, void *context) {
    FileCheckRequest options;
    options.AllowEmptyInput = true;
    options.AllowUnusedPrefixes = true;
    for (const Bytes &prefix : ArrayRef(request->prefixes, request->prefix_count))
        options.CheckPrefixes.push_back(prefix.text());
    FileCheck check(options);
    if (!check.ValidateCheckPrefixes())
        return Verdict::Unreadable;

    SmallString<0> directives_storage, input_storage;
    SourceMgr sources;
    StringRef directives = add_source(check, sources, request->directives_name.text(),
                                      request->directives.text(), directives_storage);
    if (check.readCheckFile(sources, directives))
        return Verdict::Unreadable;

    // These messages would repeat the diagnostics, and quote lines of any length.
    sources.setDiagHandler([](const SMDiagnostic &, void *) {});
    StringRef input = add_source(check, sources, "input", request->input.text(), input_storage);
    std::vector<FileCheckDiag> diagnostics;
    if (check.checkInput(sources, input, &diagnostics))
        return Verdict::Matched;

    for (const FileCheckDiag &found : diagnostics) {
        std::optional<Kind> kind = kind_of(found);
        if (!kind)
            continue;
        auto [line, column] = sources.getLineAndColumn(found.CheckLoc);
        Place in_input{found.InputStartLine, found.InputStartCol};
        Bytes note{found.Note.data(), found.Note.size()};
        Diagnostic diagnostic{*kind, {line, column}, in_input, note};
        receive(context, &diagnostic);
    }
    return Verdict::Mismatch;
}

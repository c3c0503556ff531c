// Lays some lines of a file out as its `.clang-format` says.
#include "shim.h"

#include <clang/Format/Format.h>
#include <llvm/Support/JSON.h>

#include <string>
#include <vector>

namespace shiftlint {

void shiftlint_format(File file, Slice<Bytes> settings, Slice<Span> spans, Sink replacements) {
  using Style = clang::format::FormatStyle;
  const llvm::StringRef path(file.path.data, file.path.size), code(file.text.data, file.text.size);
  Style style = clang::format::getLLVMStyle(clang::format::guessLanguage(path, code));
  for (const Bytes &text : settings) {
    const auto ignore = [](const llvm::SMDiagnostic & /*diagnostic*/, void * /*context*/) {};
    const llvm::MemoryBufferRef buffer({text.data, text.size}, ".clang-format");
    if (clang::format::parseConfiguration(buffer, &style, true, ignore))
      return;
  }
  // Comments and line ends must stay as they are.
  style.ReflowComments = Style::RCS_Never;
  style.LineEnding = Style::LE_DeriveLF;
  std::vector<clang::tooling::Range> ranges;
  for (const Span &span : spans)
    ranges.emplace_back(span.start, span.end - span.start);
  llvm::json::Array all;
  for (const auto &it : clang::format::reformat(style, code, ranges, path)) {
    if (it.getReplacementText().trim().empty())
      all.push_back(
          llvm::json::Array{it.getOffset(), it.getLength(), it.getReplacementText().str()});
  }
  std::string encoded;
  llvm::raw_string_ostream(encoded) << llvm::json::Value(std::move(all));
  replacements.write(replacements.target, encoded.data(), encoded.size());
}

} // namespace shiftlint

// What clang has met while it read a translation unit.
#pragma once

#include "shim.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/MacroInfo.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace shiftlint {

/// A byte of a file. Within a macro's expansion, that of the macro's name.
struct Position {
  const clang::FileEntry *file = nullptr;
  unsigned offset = 0;
  bool operator<(const Position &other) const {
    return std::pair(file, offset) < std::pair(other.file, other.offset);
  }
};

struct Range {
  Position first, last;
  bool contains(Position position) const { return !(position < first) && !(last < position); }
};

struct Expansion {
  const clang::IdentifierInfo *name;
  const clang::MacroInfo *macro;
};

struct ReadFile {
  std::string path;
  bool isSystem = false;
  std::vector<Position> includedAt;
};

struct Error {
  Position position;
  unsigned id;
  std::string message;
};

struct Record {
  clang::CompilerInstance *compiler = nullptr;
  const clang::FileEntry *source = nullptr;
  llvm::MapVector<const clang::FileEntry *, ReadFile> files;
  std::multimap<Position, Expansion> expansions;
  /// The source's identifiers after preprocessing.
  std::multimap<Position, const clang::IdentifierInfo *> identifiers;
  std::vector<std::string> missingHeaders;
  std::vector<Error> errors;
  llvm::json::Array diagnostics;
  /// Diagnostics are about code of our own making, so only `errors` takes them.
  bool isMuted = false;

  Position position(clang::SourceLocation location) const;
  Range range(clang::SourceRange range) const;
  const Error *errorIn(Range range) const;
  /// The index into `files`, or null.
  llvm::json::Value fileNumber(const clang::FileEntry *file) const;
};

/// JSON takes only UTF-8.
std::string text(llvm::StringRef bytes);

inline bool isMinOrMax(const clang::FunctionDecl &function) {
  const clang::IdentifierInfo *name = function.getIdentifier();
  return name && (name->isStr("min") || name->isStr("max")) && function.isInStdNamespace();
}

/// The definitions that functions use, directly or not.
class Definitions {
public:
  explicit Definitions(const Record &record) : record(record) {}
  /// Each use in the function, as an offset and a definition's number.
  llvm::json::Array usesIn(clang::FunctionDecl *function);
  /// The name of one that clang could not read, among those of the last `usesIn`.
  std::optional<std::string> broken() const;
  /// Whether it has an error, or uses a definition that has one.
  bool isBroken(clang::NamedDecl *declaration);
  bool isBroken(clang::Expr *expression);
  llvm::json::Array take();

private:
  struct Entry {
    llvm::json::Object description;
    std::vector<size_t> uses;
    std::optional<std::string> brokenName;
  };
  using Use = std::pair<Position, size_t>;

  std::vector<Use> collect(clang::NamedDecl *declaration, bool isWhole);
  size_t number(clang::NamedDecl *declaration);
  size_t number(const Expansion &expansion);
  llvm::json::Object describe(llvm::StringRef name, const char *kind,
                              clang::SourceLocation location) const;

  const Record &record;
  std::map<const void *, size_t> numbers;
  std::vector<Entry> entries;
  std::vector<size_t> latest;
};

/// Instances of a function template, or of a class template's member, with `type` for each type
/// parameter. Null if it takes no such arguments. Errors go to `record.errors`.
clang::FunctionDecl *instantiate(Record &record, clang::FunctionDecl *pattern,
                                 clang::QualType type);
std::vector<clang::QualType> integerTypes(clang::ASTContext &ast);

/// For each of the job's sites, the types of the expression there, or why they are not known.
llvm::json::Array findTypes(const Record &record, const Job &job);

/// Compiles the functions around the job's sites, and adds what is known of them to `report`.
std::unique_ptr<llvm::Module> compileFunctions(Record &record, const Job &job,
                                               llvm::LLVMContext &context,
                                               llvm::json::Object &report);

} // namespace shiftlint

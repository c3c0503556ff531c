// Finds the type of the expression at each site, in every instantiation that the unit has.
#include "record.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Lexer.h>

#include <set>

using namespace clang;
namespace json = llvm::json;

namespace shiftlint {
namespace {

/// What has been seen at one site.
struct Answer {
  std::set<std::string> types;
  bool isBitField = false;
  bool isBroken = false;
  /// Its type comes from a template's arguments.
  bool isDependent = false;
};

class TypeFinder : public DynamicRecursiveASTVisitor {
public:
  TypeFinder(const Record &record, const Job &job)
      : record(record), job(job), ast(record.compiler->getASTContext()),
        sources(ast.getSourceManager()), definitions(record), answers(job.sites.size) {
    ShouldVisitTemplateInstantiations = true;
    for (size_t index = 0; index < job.sites.size; ++index)
      siteNumbers.emplace(std::pair(job.sites.data[index].start, job.sites.data[index].end), index);
  }

  json::Array run() {
    TraverseAST(ast);
    json::Array all;
    for (const auto &[site, answer] : llvm::zip(job.sites, answers)) {
      if (answer.isBitField)
        all.push_back(json::Object{{"Err", "BitField"}});
      else if (answer.types.empty() || answer.isBroken || hasDoubtfulInstance(site, answer))
        all.push_back(json::Object{{"Err", "NotCompiled"}});
      else
        all.push_back(json::Object{{"Ok", json::Array(answer.types)}});
    }
    return all;
  }

  bool TraverseDecl(Decl *it) override {
    if (!it)
      return true;
    if (record.position(it->getLocation()).file != record.source &&
        (isa<FunctionDecl>(it) || sources.isInSystemHeader(it->getLocation())))
      return true;
    const auto *function = dyn_cast<FunctionDecl>(it);
    if (const auto *pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
        pattern && function->isInvalidDecl())
      failedPatterns.push_back(record.range(pattern->getSourceRange()));
    return DynamicRecursiveASTVisitor::TraverseDecl(it);
  }

  /// A `for` statement may declare the variable that is asked about.
  bool VisitVarDecl(VarDecl *it) override {
    for (Answer *answer : answersAt(it->getLocation())) {
      answer->isBroken |= definitions.isBroken(it);
      add(*answer, it->getType().getNonReferenceType());
    }
    return true;
  }

  /// Stops at the outermost expression of a site: all parts of a macro stand at its name.
  bool TraverseStmt(Stmt *it) override {
    auto *expression = dyn_cast_or_null<Expr>(it);
    if (!expression || expression != expression->IgnoreUnlessSpelledInSource())
      return DynamicRecursiveASTVisitor::TraverseStmt(it);
    const std::vector<Answer *> found = answersAt(expression->getSourceRange());
    for (Answer *answer : found) {
      answer->isBitField |= expression->refersToBitField();
      answer->isBroken |= definitions.isBroken(expression);
      add(*answer, expression->getType());
    }
    return !found.empty() || DynamicRecursiveASTVisitor::TraverseStmt(it);
  }

private:
  /// Where the source shows a token: it may be a macro's name, argument and parameter at once.
  void addPlaces(SourceLocation token, SmallVectorImpl<SourceLocation> &places) const {
    if (token.isMacroID()) {
      addPlaces(sources.getImmediateSpellingLoc(token), places);
      addPlaces(sources.getImmediateExpansionRange(token).getBegin(), places);
    } else if (token.isValid() && record.position(token).file == record.source) {
      places.push_back(token);
    }
  }

  std::vector<Answer *> answersAt(SourceRange range) {
    SmallVector<SourceLocation> firsts, lasts;
    addPlaces(range.getBegin(), firsts);
    addPlaces(range.getEnd(), lasts);
    std::vector<Answer *> found;
    for (const SourceLocation last : lasts) {
      const unsigned end =
          sources.getFileOffset(last) + Lexer::MeasureTokenLength(last, sources, ast.getLangOpts());
      for (const SourceLocation first : firsts) {
        const auto matches = siteNumbers.equal_range({sources.getFileOffset(first), end});
        for (const auto &match : llvm::make_range(matches))
          found.push_back(&answers[match.second]);
      }
    }
    return found;
  }

  void add(Answer &answer, QualType type) const {
    if (type.isNull() || type->isDependentType()) {
      answer.isDependent = true;
      return;
    }
    QualType plain = type.getCanonicalType().getUnqualifiedType();
    if (const EnumDecl *listed = plain->getAsEnumDecl(); listed && !ast.getLangOpts().CPlusPlus)
      plain = listed->getIntegerType();
    PrintingPolicy policy = ast.getPrintingPolicy();
    policy.Bool = true;
    const bool isInteger =
        !type.isVolatileQualified() && llvm::is_contained(integerTypes(ast), plain);
    answer.types.insert(isInteger ? plain.getAsString(policy) : "class");
  }

  /// An instance that has failed has no body to look at. And clang reads a typedef that has an
  /// error as `int`, which a template's argument shows with no trace of the typedef.
  bool hasDoubtfulInstance(const Span &site, const Answer &answer) const {
    auto holdsSite = [&](const Range &it) { return it.contains({record.source, site.start}); };
    const bool mayBeMadeUp = answer.types.count("int") || answer.types.count("unsigned int");
    return answer.isDependent && !record.errors.empty() &&
           (mayBeMadeUp || llvm::any_of(failedPatterns, holdsSite));
  }

  const Record &record;
  const Job &job;
  ASTContext &ast;
  const SourceManager &sources;
  Definitions definitions;
  std::multimap<std::pair<unsigned, unsigned>, size_t> siteNumbers;
  std::vector<Answer> answers;
  std::vector<Range> failedPatterns;
};

} // namespace

json::Array findTypes(const Record &record, const Job &job) {
  return TypeFinder(record, job).run();
}

} // namespace shiftlint

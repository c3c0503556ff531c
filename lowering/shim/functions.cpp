// Compiles just the functions around some sites, also where the rest of the file has errors.
#include "record.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <set>

using namespace clang;
namespace json = llvm::json;

namespace shiftlint {
namespace {

/// What one function holds, its lambdas included.
struct Contents : DynamicRecursiveASTVisitor {
  bool hasErrors = false;
  std::vector<VarDecl *> variables;
  std::vector<DeclRefExpr *> names;
  std::vector<MemberExpr *> members;

  explicit Contents(Decl *declaration) {
    ShouldVisitImplicitCode = true;
    TraverseDecl(declaration);
  }
  bool VisitDecl(Decl *it) override {
    hasErrors |= it->isInvalidDecl();
    if (auto *variable = dyn_cast<VarDecl>(it))
      variables.push_back(variable);
    return true;
  }
  bool VisitExpr(Expr *it) override {
    const RecordDecl *record = it->getType().isNull() ? nullptr : it->getType()->getAsRecordDecl();
    hasErrors |= it->containsErrors() || (record && record->isInvalidDecl());
    if (auto *name = dyn_cast<DeclRefExpr>(it))
      names.push_back(name);
    if (auto *member = dyn_cast<MemberExpr>(it))
      members.push_back(member);
    return true;
  }
};

/// What a whole translation unit holds.
struct Survey : DynamicRecursiveASTVisitor {
  const Record &record;
  /// With a body in the source, as written or as instantiated.
  llvm::SetVector<FunctionDecl *> own;
  /// The same in other files, but only if the unit has errors.
  llvm::SetVector<FunctionDecl *> others;
  std::set<const IdentifierInfo *> invalidNames;

  Survey(const Record &record, ASTContext &ast) : record(record) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    TraverseAST(ast);
  }
  bool TraverseDecl(Decl *it) override {
    const bool mayMatter =
        !it || !record.errors.empty() ||
        !it->getASTContext().getSourceManager().isInSystemHeader(it->getLocation()) ||
        record.position(it->getLocation()).file == record.source;
    return !mayMatter || DynamicRecursiveASTVisitor::TraverseDecl(it);
  }
  bool VisitNamedDecl(NamedDecl *it) override {
    if (it->isInvalidDecl() && !it->getParentFunctionOrMethod() && !isa<ParmVarDecl>(it))
      invalidNames.insert(it->getIdentifier());
    return true;
  }
  bool VisitFunctionDecl(FunctionDecl *it) override {
    if (!it->doesThisDeclarationHaveABody() || !it->getBody() || it->isDefaulted())
      return true;
    if (record.position(it->getBody()->getBeginLoc()).file == record.source)
      own.insert(it);
    else if (!record.errors.empty())
      others.insert(it);
    return true;
  }
};

class Compiler {
public:
  Compiler(Record &record, const Job &job)
      : record(record), job(job), ast(record.compiler->getASTContext()), survey(record, ast),
        definitions(record) {}

  std::unique_ptr<llvm::Module> run(llvm::LLVMContext &context, json::Object &report) {
    record.isMuted = true;
    std::multimap<Position, FunctionDecl *> byStart;
    for (FunctionDecl *function : survey.own)
      byStart.emplace(bodyOf(function).first, function);
    json::Array functions;
    for (auto next = byStart.begin(); next != byStart.end();) {
      const auto end = byStart.upper_bound(bodyOf(next->second).last);
      std::vector<FunctionDecl *> nest;
      for (; next != end; ++next)
        nest.push_back(next->second);
      if (holdsSite(nest.front()))
        functions.push_back(examine(nest));
    }
    report["functions"] = std::move(functions);
    report["definitions"] = definitions.take();
    return roots.empty() ? nullptr : generate(context);
  }

private:
  Range bodyOf(const FunctionDecl *function) const {
    return record.range(function->getBody()->getSourceRange());
  }

  std::vector<Range> sitesIn(const FunctionDecl *function) const {
    const Range body = bodyOf(function);
    std::vector<Range> sites;
    for (const Span &site : job.sites) {
      if (body.contains({record.source, site.start}))
        sites.push_back({{record.source, site.start}, {record.source, site.end - 1}});
    }
    return sites;
  }

  bool holdsSite(const FunctionDecl *function) const { return !sitesIn(function).empty(); }

  /// After an error clang drops statements and reads unknown types as `int`, often with no word.
  std::optional<std::string> faultOf(FunctionDecl *function) const {
    if (function->isMultiVersion())
      return "it has a version for each of several processors";
    if (record.errors.empty())
      return std::nullopt;
    const Range range = record.range(function->getSourceRange());
    if (const Error *error = record.errorIn(range))
      return error->message;
    for (auto it = record.identifiers.lower_bound(range.first);
         it != record.identifiers.end() && range.contains(it->first); ++it) {
      if (survey.invalidNames.count(it->second))
        return "the declaration of `" + text(it->second->getName()) + "` has an error";
    }
    const auto *owner = dyn_cast<Decl>(function->getDeclContext());
    if (Contents(function).hasErrors || owner->isInvalidDecl())
      return "it uses a declaration that has an error";
    return std::nullopt;
  }

  /// `nest` is a function, its instances, and the lambdas and local classes in them.
  json::Object examine(std::vector<FunctionDecl *> nest) {
    const Range range = record.range(nest.front()->getSourceRange());
    json::Array uses;
    std::optional<std::string> fault;
    for (FunctionDecl *function : nest) {
      fault = fault ? fault : faultOf(function);
      const bool isOutermost = !(bodyOf(nest.front()).first < bodyOf(function).first);
      if (isOutermost && !function->isTemplateInstantiation()) {
        for (json::Value &use : definitions.usesIn(function))
          uses.push_back(std::move(use));
        if (auto name = definitions.broken(); name && !fault)
          fault = "the declaration of `" + text(*name) + "` has an error";
      }
    }
    json::Object description{{"span", json::Array{range.first.offset, range.last.offset + 1}},
                             {"uses", std::move(uses)},
                             {"fault", fault}};
    json::Array types, reachedByClass;
    bool hasEveryType = false;
    for (FunctionDecl *pattern : fault ? std::vector<FunctionDecl *>() : std::vector(nest)) {
      if (!pattern->isDependentContext() || !holdsSite(pattern))
        continue;
      for (const QualType type : integerTypes(ast)) {
        if (FunctionDecl *instance = soundInstance(pattern, type)) {
          nest.push_back(instance);
          hasEveryType = true;
        }
      }
      for (const Range &site : sitesThatAClassReaches(pattern))
        reachedByClass.push_back(site.first.offset);
    }
    for (FunctionDecl *function : nest) {
      if (!fault && !function->isDependentContext() && roots.insert(function))
        addTypes(function, types);
    }
    description["types"] = std::move(types);
    description["has_every_type"] = hasEveryType;
    description["reached_by_class"] = std::move(reachedByClass);
    return description;
  }

  /// Gives the errors of the instantiation too, and leaves none on record.
  std::pair<FunctionDecl *, std::vector<Error>> tryInstance(FunctionDecl *pattern, QualType type) {
    std::vector<Error> errors = std::exchange(record.errors, {});
    // After an error, clang instantiates no more than it must.
    record.compiler->getDiagnostics().Reset(true);
    FunctionDecl *instance = instantiate(record, pattern, type);
    std::swap(errors, record.errors);
    return {instance, errors};
  }

  FunctionDecl *soundInstance(FunctionDecl *pattern, QualType type) {
    auto [instance, errors] = tryInstance(pattern, type);
    return instance && errors.empty() && !Contents(instance).hasErrors ? instance : nullptr;
  }

  /// A class with no members breaks each loop that it reaches.
  std::vector<Range> sitesThatAClassReaches(FunctionDecl *pattern) {
    RecordDecl *empty = ast.buildImplicitRecord("__shiftlint_class");
    empty->startDefinition();
    empty->completeDefinition();
    const std::vector<Error> errors = tryInstance(pattern, ast.getCanonicalTagType(empty)).second;
    std::vector<Range> sites = sitesIn(pattern);
    const bool isRefused = llvm::any_of(errors, [](const Error &error) {
      return error.id == diag::err_static_assert_failed ||
             error.id == diag::err_static_assert_requirement_failed;
    });
    llvm::erase_if(sites, [&](const Range &site) {
      return isRefused ||
             llvm::none_of(errors, [&](const Error &it) { return site.contains(it.position); });
    });
    return sites;
  }

  /// IR tells neither `long` from `long long`, nor signed from unsigned.
  void addTypes(FunctionDecl *function, json::Array &types) const {
    PrintingPolicy policy = ast.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    std::string owner;
    llvm::raw_string_ostream stream(owner);
    function->getNameForDiagnostic(stream, policy, true);
    auto add = [&](const std::string &name, QualType type) {
      types.push_back(
          json::Array{text(owner), text(name), text(type.getCanonicalType().getAsString(policy))});
    };
    add("", function->getType());
    for (const VarDecl *variable : Contents(function).variables)
      add(variable->getNameAsString(), variable->getType());
  }

  /// What a site calls or reads must be there to be inlined, and so must all that those use.
  void addNeeded(Decl *user, const std::vector<Range> &sites, llvm::SetVector<Decl *> &needed) {
    auto add = [&](ValueDecl *used, SourceLocation location) {
      const Position position = record.position(location);
      auto *function = dyn_cast<FunctionDecl>(used);
      auto *variable = dyn_cast<VarDecl>(used);
      if (!(function && isMinOrMax(*function)) && !needed.count(user) &&
          llvm::none_of(sites, [&](const Range &site) { return site.contains(position); }))
        return;
      if (function && function->getDefinition() && !faultOf(function->getDefinition()))
        needed.insert(function->getDefinition());
      if (variable && variable->isFileVarDecl() && variable->getDefinition() &&
          variable->getType().isConstant(ast) && !Contents(variable->getDefinition()).hasErrors)
        needed.insert(variable->getDefinition());
    };
    const Contents contents(user);
    for (DeclRefExpr *name : contents.names)
      add(name->getDecl(), name->getLocation());
    for (MemberExpr *member : contents.members)
      add(member->getMemberDecl(), member->getExprLoc());
  }

  std::unique_ptr<llvm::Module> generate(llvm::LLVMContext &context) {
    llvm::SetVector<Decl *> needed;
    for (FunctionDecl *root : roots)
      addNeeded(root, sitesIn(root), needed);
    for (size_t index = 0; index < needed.size(); ++index)
      addNeeded(needed[index], {}, needed);
    dropFaultyBodies();

    record.compiler->getDiagnostics().Reset(true);
    auto generator = CreateLLVMCodeGen(*record.compiler, "functions", context);
    generator->Initialize(ast);
    for (Decl *declaration : needed)
      generator->HandleTopLevelDecl(DeclGroupRef(declaration));
    for (FunctionDecl *root : roots) {
      root->addAttr(UsedAttr::CreateImplicit(ast));
      // C's plain `inline` emits nothing, as it counts on a definition elsewhere.
      if (ast.GetGVALinkageForFunction(root) == GVA_AvailableExternally) {
        root->setInlineSpecified(false);
        root->setImplicitlyInline(false);
      }
      generator->HandleTopLevelDecl(DeclGroupRef(root));
    }
    generator->HandleTranslationUnit(ast);
    return generator->ReleaseModule();
  }

  /// The generator emits the inline members that a root calls, and cannot stand errors in them.
  void dropFaultyBodies() {
    std::vector<FunctionDecl *> faulty;
    for (const auto &functions : {survey.own, survey.others}) {
      for (FunctionDecl *function : functions) {
        if (!function->isDependentContext() && !roots.count(function) && function->isUsed() &&
            faultOf(function))
          faulty.push_back(function);
      }
    }
    for (FunctionDecl *function : faulty)
      function->setBody(nullptr);
  }

  Record &record;
  const Job &job;
  ASTContext &ast;
  Survey survey;
  Definitions definitions;
  llvm::SetVector<FunctionDecl *> roots;
};

} // namespace

std::unique_ptr<llvm::Module> compileFunctions(Record &record, const Job &job,
                                               llvm::LLVMContext &context, json::Object &report) {
  return Compiler(record, job).run(context, report);
}

} // namespace shiftlint

// Lists what each name in a function means to clang, and what those definitions use in turn.
#include "record.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

using namespace clang;
namespace json = llvm::json;

namespace shiftlint {
namespace {

struct Names : DynamicRecursiveASTVisitor {
  std::vector<std::pair<SourceLocation, NamedDecl *>> found;

  bool add(SourceLocation location, NamedDecl *declaration) {
    if (declaration)
      found.emplace_back(location, declaration);
    return true;
  }

  /// Those of a class, or the type that an enum is based on.
  void traverseBases(TagDecl *tag) {
    if (const auto *record = dyn_cast<CXXRecordDecl>(tag); record && record->hasDefinition()) {
      for (const CXXBaseSpecifier &base : record->bases())
        TraverseTypeLoc(base.getTypeSourceInfo()->getTypeLoc());
    }
    if (const auto *listed = dyn_cast<EnumDecl>(tag); listed && listed->getIntegerTypeSourceInfo())
      TraverseTypeLoc(listed->getIntegerTypeSourceInfo()->getTypeLoc());
  }

  bool VisitDeclRefExpr(DeclRefExpr *it) override {
    return add(it->getLocation(), it->getDecl()) &&
           (it->getFoundDecl() == it->getDecl() || add(it->getLocation(), it->getFoundDecl()));
  }
  bool VisitMemberExpr(MemberExpr *it) override {
    return add(it->getExprLoc(), it->getMemberDecl());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *it) override {
    return add(it->getLocation(), it->getConstructor());
  }
  bool VisitOverloadExpr(OverloadExpr *it) override {
    return llvm::all_of(it->decls(), [&](NamedDecl *one) { return add(it->getNameLoc(), one); });
  }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *it) override {
    const QualType base = it->getBaseType();
    const QualType object = base->isPointerType() ? base->getPointeeType() : base;
    return add(it->getMemberLoc(), object->getAsCXXRecordDecl());
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc it) override {
    return add(it.getNameLoc(), it.getDecl());
  }
  bool VisitUsingTypeLoc(UsingTypeLoc it) override { return add(it.getNameLoc(), it.getDecl()); }
  bool VisitTagTypeLoc(TagTypeLoc it) override { return add(it.getNameLoc(), it.getDecl()); }
  bool VisitTemplateTypeParmTypeLoc(TemplateTypeParmTypeLoc it) override {
    return add(it.getNameLoc(), it.getDecl());
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc it) override {
    return add(it.getTemplateNameLoc(), it.getTypePtr()->getTemplateName().getAsTemplateDecl());
  }
};

bool isConstant(const NamedDecl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return isa<EnumConstantDecl>(declaration) ||
         (variable && !isa<ParmVarDecl>(variable) && variable->getType().isConstQualified() &&
          variable->getAnyInitializer());
}

const char *kindOf(const NamedDecl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (declaration->isTemplateParameter())
    return isa<TemplateTypeParmDecl>(declaration) ? "TypeParameter" : "ValueParameter";
  if (isa<BindingDecl>(declaration) || (variable && variable->isLocalVarDeclOrParm()))
    return "Local";
  if (isConstant(declaration))
    return "Constant";
  if (variable || isa<FieldDecl, IndirectFieldDecl>(declaration))
    return "Variable";
  if (isa<TypedefNameDecl>(declaration) && !declaration->hasAttr<ModeAttr>())
    return "Alias";
  if (const auto *record = dyn_cast<CXXRecordDecl>(declaration))
    return record->isDependentContext() ? "DependentClass" : "Class";
  return isa<TagDecl>(declaration) ? "Class" : "Other";
}

/// The part of a declaration that decides what its name means.
SourceRange decidingRange(const NamedDecl *declaration) {
  if (isa<EnumConstantDecl>(declaration))
    return cast<EnumDecl>(declaration->getDeclContext())->getSourceRange();
  if (const auto *tag = dyn_cast<TagDecl>(declaration); tag && tag->getBraceRange().isValid())
    return {tag->getLocation(), tag->getBraceRange().getBegin()};
  if (const auto *generic = dyn_cast<TemplateDecl>(declaration))
    return generic->getTemplateParameters()->getSourceRange();
  if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
    if (function->isConstexpr() || function->getReturnType()->getContainedAutoType())
      return function->getSourceRange();
  }
  const auto *declarator = dyn_cast<DeclaratorDecl>(declaration);
  if (declarator && !isConstant(declaration) && !declarator->getType()->getContainedAutoType())
    return declarator->DeclaratorDecl::getSourceRange();
  return declaration->getSourceRange();
}

} // namespace

std::vector<Definitions::Use> Definitions::collect(NamedDecl *declaration, bool isWhole) {
  Names names;
  const SourceLocation own = decidingRange(declaration).getBegin();
  if (auto *shadow = dyn_cast<UsingShadowDecl>(declaration)) {
    names.add(own, shadow->getTargetDecl());
  } else if (auto *binding = dyn_cast<BindingDecl>(declaration)) {
    names.add(own, binding->getDecomposedDecl());
    names.TraverseStmt(binding->getBinding());
  } else if (auto *generic = dyn_cast<TemplateDecl>(declaration)) {
    names.add(own, generic->getTemplatedDecl());
    for (NamedDecl *parameter : *generic->getTemplateParameters())
      names.TraverseDecl(parameter);
  } else if (auto *tag = dyn_cast<TagDecl>(declaration)) {
    names.traverseBases(tag);
  } else if (isa<EnumConstantDecl>(declaration)) {
    names.TraverseDecl(cast<EnumDecl>(declaration->getDeclContext()));
  } else if (!declaration->isTemplateParameter()) {
    names.TraverseDecl(declaration);
  }
  if (isa<FieldDecl, CXXMethodDecl>(declaration)) {
    if (auto *owner = cast<RecordDecl>(declaration->getDeclContext()); owner->isInvalidDecl())
      names.add(declaration->getLocation(), owner);
  }
  const Range range =
      record.range(isWhole ? declaration->getSourceRange() : decidingRange(declaration));
  std::vector<Use> uses;
  for (auto [location, named] : names.found) {
    const Position position = record.position(location);
    if (range.contains(position) || isa<BindingDecl>(declaration))
      uses.emplace_back(position, number(named));
  }
  for (auto it = record.expansions.lower_bound(range.first);
       it != record.expansions.end() && range.contains(it->first); ++it)
    uses.emplace_back(it->first, number(it->second));
  return uses;
}

json::Object Definitions::describe(StringRef name, const char *kind,
                                   SourceLocation location) const {
  const Position position = record.position(location);
  return json::Object{{"name", text(name)},
                      {"kind", kind},
                      {"file", record.fileNumber(position.file)},
                      {"offset", position.offset},
                      {"words", json::Array()}};
}

size_t Definitions::number(const Expansion &expansion) {
  auto [known, isNew] = numbers.emplace(expansion.macro, entries.size());
  if (isNew) {
    const char *kind = expansion.macro->isFunctionLike() ? "FunctionMacro" : "Macro";
    json::Object description =
        describe(expansion.name->getName(), kind, expansion.macro->getDefinitionLoc());
    for (const Token &token : expansion.macro->tokens()) {
      if (!llvm::is_contained(expansion.macro->params(), token.getIdentifierInfo()))
        description.getArray("words")->push_back(
            text(record.compiler->getPreprocessor().getSpelling(token)));
    }
    entries.push_back({std::move(description), {}, std::nullopt});
  }
  return known->second;
}

size_t Definitions::number(NamedDecl *declaration) {
  if (auto *variable = dyn_cast<VarDecl>(declaration); variable && isConstant(variable))
    declaration = variable->getInitializingDeclaration();
  auto [known, isNew] = numbers.emplace(declaration, entries.size());
  const size_t own = known->second;
  if (!isNew)
    return own;
  const std::string name = declaration->getNameAsString();
  entries.push_back({describe(name, kindOf(declaration), declaration->getLocation()), {}, {}});
  if (declaration->isInvalidDecl() || record.errorIn(record.range(decidingRange(declaration))))
    entries[own].brokenName = name;
  for (const Use &use : collect(declaration, false))
    entries[own].uses.push_back(use.second);
  return own;
}

json::Array Definitions::usesIn(FunctionDecl *function) {
  json::Array uses;
  latest.clear();
  for (auto [position, definition] : collect(function, true)) {
    uses.push_back(json::Array{position.offset, definition});
    latest.push_back(definition);
  }
  return uses;
}

std::optional<std::string> Definitions::broken() const {
  std::set<size_t> seen;
  for (std::vector<size_t> pending = latest; !pending.empty();) {
    const size_t next = pending.back();
    pending.pop_back();
    if (entries[next].brokenName)
      return entries[next].brokenName;
    if (seen.insert(next).second)
      llvm::append_range(pending, entries[next].uses);
  }
  return std::nullopt;
}

bool Definitions::isBroken(NamedDecl *declaration) {
  latest = {number(declaration)};
  return broken().has_value();
}

bool Definitions::isBroken(Expr *expression) {
  Names names;
  names.TraverseStmt(expression);
  return expression->containsErrors() ||
         llvm::any_of(names.found, [&](const auto &name) { return isBroken(name.second); });
}

json::Array Definitions::take() {
  json::Array all;
  for (Entry &entry : entries) {
    entry.description["uses"] = entry.uses;
    all.push_back(std::move(entry.description));
  }
  return all;
}

} // namespace shiftlint

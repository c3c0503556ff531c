// Instantiates a template with types that nothing in its translation unit gives it.
#include "record.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateDeduction.h>

using namespace clang;

namespace shiftlint {
namespace {

/// What a parameter that is a number gets: a shift amount that suits every type.
constexpr unsigned SampleNumber = 4;

/// Stops at the first parameter that has a default or is of another kind.
TemplateArgumentListInfo argumentsFor(Sema &sema, TemplateDecl *declaration, QualType type) {
  const SourceLocation location = declaration->getLocation();
  TemplateArgumentListInfo arguments(location, location);
  for (NamedDecl *parameter : *declaration->getTemplateParameters()) {
    const auto *ofType = dyn_cast<TemplateTypeParmDecl>(parameter);
    const auto *ofValue = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    const bool isFirst = arguments.size() == 0;
    if (ofType && (isFirst || !ofType->hasDefaultArgument())) {
      arguments.addArgument(sema.getTrivialTemplateArgumentLoc(type, QualType(), location));
    } else if (ofValue && !ofValue->hasDefaultArgument()) {
      const unsigned number = ofValue->getType()->isBooleanType() ? 1 : SampleNumber;
      Expr *value = sema.ActOnIntegerConstant(location, number).get();
      arguments.addArgument({TemplateArgument(value, false), value});
    } else {
      break;
    }
  }
  return arguments;
}

FunctionDecl *ofFunctionTemplate(Sema &sema, FunctionTemplateDecl *declaration, QualType type) {
  TemplateArgumentListInfo arguments = argumentsFor(sema, declaration, type);
  sema::TemplateDeductionInfo info(declaration->getLocation());
  FunctionDecl *instance = nullptr;
  const auto result = sema.DeduceTemplateArguments(declaration, &arguments, instance, info, true);
  return result == TemplateDeductionResult::Success ? instance : nullptr;
}

/// The member of an instance of the class, which may be a template itself.
FunctionDecl *ofClassTemplate(Sema &sema, ClassTemplateDecl *owner, FunctionDecl *pattern,
                              QualType type) {
  const SourceLocation location = pattern->getLocation();
  TemplateArgumentListInfo arguments = argumentsFor(sema, owner, type);
  const QualType instance = sema.CheckTemplateIdType(
      ElaboratedTypeKeyword::None, TemplateName(owner), location, arguments, nullptr, false);
  if (instance.isNull() || !sema.isCompleteType(location, instance))
    return nullptr;
  for (Decl *member : instance->getAsCXXRecordDecl()->decls()) {
    FunctionDecl *function = member->getAsFunction();
    if (!function)
      continue;
    const auto *generic = function->getDescribedFunctionTemplate();
    const auto *origin = generic ? generic->getInstantiatedFromMemberTemplate() : nullptr;
    const FunctionDecl *written =
        origin ? origin->getTemplatedDecl() : function->getInstantiatedFromMemberFunction();
    if (written && written->getCanonicalDecl() == pattern->getCanonicalDecl())
      return function;
  }
  return nullptr;
}

} // namespace

std::vector<QualType> integerTypes(ASTContext &ast) {
  std::vector<QualType> types = {ast.UnsignedLongLongTy,
                                 ast.UnsignedLongTy,
                                 ast.UnsignedIntTy,
                                 ast.UnsignedShortTy,
                                 ast.UnsignedCharTy,
                                 ast.LongLongTy,
                                 ast.LongTy,
                                 ast.IntTy,
                                 ast.ShortTy,
                                 ast.SignedCharTy,
                                 ast.CharTy,
                                 ast.BoolTy,
                                 ast.WCharTy};
  if (ast.getLangOpts().CPlusPlus11)
    types.insert(types.end(), {ast.Char16Ty, ast.Char32Ty});
  if (ast.getLangOpts().Char8)
    types.push_back(ast.Char8Ty);
  if (ast.getTargetInfo().hasInt128Type())
    types.insert(types.end(), {ast.UnsignedInt128Ty, ast.Int128Ty});
  return types;
}

FunctionDecl *instantiate(Record &record, FunctionDecl *pattern, QualType type) {
  Sema &sema = record.compiler->getSema();
  FunctionDecl *function = pattern;
  if (pattern->getDeclContext()->isDependentContext()) {
    const auto *owner = dyn_cast<CXXRecordDecl>(pattern->getDeclContext());
    ClassTemplateDecl *generic = owner ? owner->getDescribedClassTemplate() : nullptr;
    if (!generic || generic->getDeclContext()->isDependentContext())
      return nullptr;
    function = ofClassTemplate(sema, generic, pattern, type);
  }
  if (function && function->getDescribedFunctionTemplate())
    function = ofFunctionTemplate(sema, function->getDescribedFunctionTemplate(), type);
  if (!function || function->isDependentContext())
    return nullptr;
  if (function->getTrailingRequiresClause()) {
    ConstraintSatisfaction satisfaction;
    if (sema.CheckFunctionConstraints(function, satisfaction) || !satisfaction.IsSatisfied)
      return nullptr;
  }
  sema.InstantiateFunctionDefinition(pattern->getLocation(), function, true);
  return function->hasBody() ? function : nullptr;
}

} // namespace shiftlint

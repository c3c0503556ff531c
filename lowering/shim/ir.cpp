// What the certificate needs of LLVM, and LLVM's C API lacks.
#include "shim.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace shiftlint {
namespace {

/// How many constants deep an initialiser is followed.
constexpr unsigned MaxDepth = 8;

/// By structure, because the names of structs differ from module to module.
void printType(const Type *type, raw_ostream &out) {
  if (!type->isAggregateType() && !type->isFunctionTy()) {
    out << *type << ' ';
    return;
  }
  const auto *structure = dyn_cast<StructType>(type);
  out << '(' << static_cast<unsigned>(type->getTypeID()) << ' '
      << (structure && structure->isPacked()) << (type->isFunctionTy() && type->isFunctionVarArg())
      << (type->isArrayTy() ? type->getArrayNumElements() : 0) << ' ';
  for (const Type *part : type->subtypes())
    printType(part, out);
  out << ')';
}

void printAttributes(AttributeList attributes, raw_ostream &out) {
  for (const unsigned index : attributes.indexes()) {
    if (index == AttributeList::FunctionIndex)
      continue;
    for (const Attribute attribute : attributes.getAttributes(index)) {
      out << index << ':';
      if (attribute.isTypeAttribute()) {
        out << Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
        printType(attribute.getValueAsType(), out);
      } else {
        out << attribute.getAsString() << ' ';
      }
    }
  }
}

void printConstant(const Constant *constant, raw_ostream &out, unsigned depth) {
  const auto *global = dyn_cast<GlobalValue>(constant);
  const auto *variable = dyn_cast<GlobalVariable>(constant);
  // A literal's number changes when one before it comes or goes.
  const bool isLiteral = variable && variable->hasPrivateLinkage() && variable->isConstant();
  if (depth > MaxDepth || (!global && constant->getNumOperands() == 0) ||
      isa<BlockAddress>(constant)) {
    constant->printAsOperand(out, false);
  } else if (global) {
    out << '@' << (isLiteral ? "" : global->getName());
    if (variable && variable->hasInitializer() && (isLiteral || depth == 0))
      printConstant(variable->getInitializer(), out << '=', depth + 1);
  } else {
    if (const auto *expression = dyn_cast<ConstantExpr>(constant))
      out << expression->getOpcodeName() << expression->getRawSubclassOptionalData();
    if (const auto *address = dyn_cast<GEPOperator>(constant))
      printType(address->getSourceElementType(), out);
    out << '{';
    for (const Use &operand : constant->operands()) {
      printType(operand->getType(), out);
      printConstant(cast<Constant>(operand), out, depth + 1);
      out << ',';
    }
    out << '}';
  }
}

template <class Access> void printAccess(const Access &access, raw_ostream &out) {
  out << access.isVolatile() << ' ' << access.getAlign().value() << ' '
      << static_cast<unsigned>(access.getSyncScopeID()) << ' ';
}

/// The same as `Instruction::hasSameSpecialState` compares, which needs one context for both.
void printInstruction(const Instruction &it, raw_ostream &out) {
  out << it.getOpcodeName() << ' ' << it.getRawSubclassOptionalData() << ' ';
  for (const Use &operand : it.operands())
    printType(operand->getType(), out);
  if (const auto *local = dyn_cast<AllocaInst>(&it)) {
    printType(local->getAllocatedType(), out);
    out << local->getAlign().value() << ' ';
    if (const auto *count = dyn_cast<ConstantInt>(local->getArraySize()))
      out << count->getValue();
  } else if (const auto *load = dyn_cast<LoadInst>(&it)) {
    printAccess(*load, out << toIRString(load->getOrdering()));
  } else if (const auto *store = dyn_cast<StoreInst>(&it)) {
    printAccess(*store, out << toIRString(store->getOrdering()));
  } else if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&it)) {
    printAccess(*exchange, out << toIRString(exchange->getSuccessOrdering())
                               << toIRString(exchange->getFailureOrdering()) << exchange->isWeak());
  } else if (const auto *update = dyn_cast<AtomicRMWInst>(&it)) {
    printAccess(*update, out << toIRString(update->getOrdering())
                             << AtomicRMWInst::getOperationName(update->getOperation()));
  } else if (const auto *fence = dyn_cast<FenceInst>(&it)) {
    out << toIRString(fence->getOrdering()) << static_cast<unsigned>(fence->getSyncScopeID());
  } else if (const auto *comparison = dyn_cast<CmpInst>(&it)) {
    out << comparison->getPredicate();
  } else if (const auto *call = dyn_cast<CallBase>(&it)) {
    printType(call->getFunctionType(), out << call->getCallingConv());
    printAttributes(call->getAttributes(), out << call->getAttributes().getFnAttrs().getAsString());
  } else if (const auto *address = dyn_cast<GetElementPtrInst>(&it)) {
    printType(address->getSourceElementType(), out);
  } else if (const auto *insertion = dyn_cast<InsertValueInst>(&it)) {
    interleaveComma(insertion->indices(), out);
  } else if (const auto *extraction = dyn_cast<ExtractValueInst>(&it)) {
    interleaveComma(extraction->indices(), out);
  } else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&it)) {
    interleaveComma(shuffle->getShuffleMask(), out);
  } else if (const auto *landing = dyn_cast<LandingPadInst>(&it)) {
    out << landing->isCleanup();
  }
}

} // namespace

void shiftlint_identity(LLVMValueRef value, Sink identity) {
  std::string text;
  raw_string_ostream out(text);
  const Value *own = unwrap(value);
  printType(own->getType(), out);
  if (const auto *instruction = dyn_cast<Instruction>(own))
    printInstruction(*instruction, out);
  else if (const auto *argument = dyn_cast<Argument>(own))
    out << "argument " << argument->getArgNo();
  else if (const auto *constant = dyn_cast<Constant>(own))
    printConstant(constant, out, 0);
  else
    own->printAsOperand(out);
  identity.write(identity.target, text.data(), text.size());
}

void shiftlint_signature(LLVMValueRef function, Sink signature) {
  std::string text;
  raw_string_ostream out(text);
  const auto *own = unwrap<Function>(function);
  printType(own->getFunctionType(), out << own->getCallingConv() << ' ' << own->getLinkage());
  // clang infers this one from the calls in the body, which are compared themselves.
  printAttributes(own->getAttributes().removeFnAttribute(own->getContext(), Attribute::NoUnwind),
                  out);
  signature.write(signature.target, text.data(), text.size());
}

uint32_t shiftlint_outermost_line(LLVMValueRef instruction) {
  const DILocation *location = unwrap<Instruction>(instruction)->getDebugLoc().get();
  while (location && location->getInlinedAt())
    location = location->getInlinedAt();
  return location ? location->getLine() : 0;
}

void shiftlint_variables(LLVMModuleRef module, Sink variables) {
  std::string text;
  raw_string_ostream out(text);
  for (Function &function : *unwrap(module)) {
    for (const Instruction &instruction : instructions(function)) {
      for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
        const DILocalVariable *variable = record.getVariable();
        if (const DIType *type = variable->getType())
          out << variable->getLine() << '\t' << variable->getName() << '\t' << type->getName()
              << '\n';
      }
    }
  }
  variables.write(variables.target, text.data(), text.size());
}

bool shiftlint_is_pure(LLVMValueRef instruction) {
  const auto *own = unwrap<Instruction>(instruction);
  return !own->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(own);
}

bool shiftlint_constant_offset(LLVMValueRef address, int64_t *offset) {
  const auto *own = unwrap<GetElementPtrInst>(address);
  APInt sum(own->getDataLayout().getIndexTypeSizeInBits(own->getType()), 0);
  if (own->getType()->isVectorTy() || !own->accumulateConstantOffset(own->getDataLayout(), sum))
    return false;
  *offset = sum.getSExtValue();
  return true;
}

uint32_t shiftlint_accessed_bytes(LLVMValueRef access) {
  const auto *own = unwrap<Instruction>(access);
  return own->getDataLayout().getTypeStoreSize(getLoadStoreType(own)).getKnownMinValue();
}

LLVMValueRef shiftlint_loaded_constant(LLVMValueRef load) {
  auto *own = unwrap<LoadInst>(load);
  auto *address = dyn_cast<Constant>(own->getPointerOperand());
  if (!address)
    return nullptr;
  Constant *loaded = ConstantFoldLoadFromConstPtr(address, own->getType(), own->getDataLayout());
  return wrap(dyn_cast_or_null<ConstantInt>(loaded));
}

LLVMValueRef shiftlint_loaded_entry(LLVMValueRef load, uint32_t index) {
  auto *own = unwrap<LoadInst>(load);
  auto *address = dyn_cast<GetElementPtrInst>(own->getPointerOperand());
  auto *table = address ? dyn_cast<GlobalVariable>(address->getPointerOperand()) : nullptr;
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer() ||
      address->getNumIndices() != 1 || address->getSourceElementType() != own->getType())
    return nullptr;
  const DataLayout &layout = own->getDataLayout();
  const uint64_t size = layout.getTypeAllocSize(own->getType());
  if ((index + 1) * size > layout.getTypeAllocSize(table->getValueType()))
    return nullptr;
  Constant *entry = ConstantFoldLoadFromConst(table->getInitializer(), own->getType(),
                                              APInt(64, index * size), layout);
  return wrap(dyn_cast_or_null<ConstantInt>(entry));
}

bool shiftlint_inline(LLVMValueRef call) {
  auto *own = unwrap<CallBase>(call);
  const Function *callee = own->getCalledFunction();
  InlineFunctionInfo info;
  return callee && !callee->isDeclaration() && !callee->isInterposable() &&
         callee != own->getFunction() &&
         InlineFunction(*own, info, false, nullptr, false).isSuccess();
}

void shiftlint_unroll(LLVMValueRef call, unsigned depth) {
  auto *next = unwrap<CallBase>(call);
  Function *own = next->getFunction();
  auto isRecursive = [&](CallBase *it) { return it->getCalledFunction() == own; };
  if (!isRecursive(next) || own->isInterposable())
    return;
  ValueToValueMapTy copies;
  Function *original = CloneFunction(own, copies);
  for (; next && depth > 0; --depth) {
    InlineFunctionInfo info;
    next->setCalledFunction(original);
    if (!InlineFunction(*next, info, false, nullptr, false).isSuccess()) {
      next->setCalledFunction(own);
      break;
    }
    const auto found = llvm::find_if(info.InlinedCallSites, isRecursive);
    next = found == info.InlinedCallSites.end() ? nullptr : *found;
  }
  if (next && depth == 0)
    changeToUnreachable(next);
  original->eraseFromParent();
}

void shiftlint_mark_unset_locals(LLVMValueRef function) {
  auto *own = unwrap<Function>(function);
  for (Instruction &instruction : make_early_inc_range(own->getEntryBlock())) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (!local || !local->getAllocatedType()->isIntegerTy())
      continue;
    Type *type = local->getAllocatedType();
    const std::string name = "shiftlint.unset." + std::to_string(type->getIntegerBitWidth());
    IRBuilder<> builder(local->getNextNode());
    builder.SetCurrentDebugLocation({});
    builder.CreateStore(builder.CreateCall(own->getParent()->getOrInsertFunction(name, type)),
                        local);
  }
}

} // namespace shiftlint

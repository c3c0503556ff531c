// Runs clang's front end on one translation unit, and keeps a record of it.
#include "record.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace clang;
namespace json = llvm::json;

namespace shiftlint {

std::string text(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

Position Record::position(SourceLocation location) const {
  const SourceManager &sources = compiler->getSourceManager();
  auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  return {sources.getFileEntryForID(file), offset};
}

Range Record::range(SourceRange range) const {
  const SourceLocation end = compiler->getSourceManager().getExpansionRange(range).getEnd();
  const Position first = position(range.getBegin()), last = position(end);
  return {first, last.file == first.file ? last : first};
}

const Error *Record::errorIn(Range range) const {
  auto found = llvm::find_if(errors, [&](const Error &it) { return range.contains(it.position); });
  return found == errors.end() ? nullptr : &*found;
}

json::Value Record::fileNumber(const FileEntry *file) const {
  const auto *found = files.find(file);
  return found == files.end() ? json::Value(nullptr) : json::Value(found - files.begin());
}

namespace {

StringRef view(Bytes bytes) { return {bytes.data, bytes.size}; }

class Listener : public DiagnosticConsumer {
public:
  explicit Listener(Record &record) : record(record) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &info) override {
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    Position position;
    unsigned line = 0;
    if (info.getLocation().isValid() && info.hasSourceManager()) {
      position = record.position(info.getLocation());
      line = info.getSourceManager().getExpansionLineNumber(info.getLocation());
    }
    const bool isError = level >= DiagnosticsEngine::Error;
    if (isError)
      record.errors.push_back({position, info.getID(), text(message)});
    if (record.isMuted)
      return;
    const StringRef option =
        info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(info.getID());
    const char *severity = level == DiagnosticsEngine::Warning ? "Warning" : "Note";
    record.diagnostics.push_back(
        json::Object{{"severity", isError ? "Error" : severity},
                     {"file", record.fileNumber(position.file)},
                     {"line", line},
                     {"offset", position.offset},
                     {"message", text(message)},
                     {"option", option.empty() ? "" : "-W" + option.str()}});
  }

private:
  Record &record;
};

class Watcher : public PPCallbacks {
public:
  Watcher(Record &record, const Job &job) : record(record), job(job) {}

  void LexedFileChanged(FileID id, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID /*previous*/, SourceLocation /*location*/) override {
    SourceManager &sources = record.compiler->getSourceManager();
    const OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
    if (reason != LexedFileChangeReason::EnterFile || !file)
      return;
    note(*file, kind);
    if (&file->getFileEntry() != record.source)
      return;
    for (const LineMark &mark : job.lineMarks) {
      // A note numbers the line after its own.
      sources.AddLineNote(sources.getComposedLoc(id, mark.offset), mark.line + 1, -1, false, false,
                          SrcMgr::C_User);
    }
  }

  void InclusionDirective(SourceLocation hash, const Token & /*keyword*/, StringRef name,
                          bool /*isAngled*/, CharSourceRange /*range*/, OptionalFileEntryRef file,
                          StringRef /*folder*/, StringRef /*relative*/, const Module * /*module*/,
                          bool /*isImported*/, SrcMgr::CharacteristicKind kind) override {
    if (file)
      note(*file, kind).includedAt.push_back(record.position(hash));
    else
      record.missingHeaders.push_back(text(name));
  }

  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange /*range*/,
                    const MacroArgs * /*arguments*/) override {
    if (job.product == Product::Functions)
      record.expansions.emplace(record.position(name.getLocation()),
                                Expansion{name.getIdentifierInfo(), definition.getMacroInfo()});
  }

private:
  ReadFile &note(FileEntryRef file, SrcMgr::CharacteristicKind kind) {
    const ReadFile first{file.getName().str(), SrcMgr::isSystem(kind), {}};
    return record.files.insert({&file.getFileEntry(), first}).first->second;
  }

  Record &record;
  const Job &job;
};

class Action : public ASTFrontendAction {
public:
  Action(Record &record, const Job &job, llvm::LLVMContext &context)
      : record(record), job(job), context(context) {}

  json::Object report;
  std::unique_ptr<llvm::Module> module;

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(Action &action) : action(action) {}

    bool shouldSkipFunctionBody(Decl *function) override {
      // `std::min` and its like are short, and may guard a loop.
      if (const auto *named = function->getAsFunction(); named && isMinOrMax(*named))
        return false;
      const SourceManager &sources = function->getASTContext().getSourceManager();
      const SourceLocation location = sources.getExpansionLoc(function->getLocation());
      const FileID file = sources.getFileID(location);
      auto [known, isNew] = keepsBodies.try_emplace(file, false);
      if (isNew) {
        auto isInFile = [&](Bytes word) {
          return sources.getBufferData(file).contains(view(word));
        };
        // A helper that the user names may come from an installed library.
        auto isAll = [](Bytes word) { return word.size == 0; };
        const bool mayBeRead = !sources.isInSystemHeader(location) ||
                               (llvm::any_of(action.job.bodyWords, isAll) &&
                                !sources.getFilename(location).contains("/c++/"));
        known->second = sources.getFileEntryForID(file) == action.record.source ||
                        (mayBeRead && llvm::any_of(action.job.bodyWords, isInFile));
      }
      return !known->second;
    }

    void HandleTranslationUnit(ASTContext & /*ast*/) override {
      if (action.job.product == Product::Functions)
        action.module = compileFunctions(action.record, action.job, action.context, action.report);
      else
        action.report["types"] = findTypes(action.record, action.job);
    }

  private:
    Action &action;
    llvm::DenseMap<FileID, bool> keepsBodies;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    if (auto source = compiler.getFileManager().getOptionalFileRef(view(job.files.data->path))) {
      record.source = &source->getFileEntry();
      record.files[record.source].path = source->getName().str();
    }
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.SetSuppressIncludeNotFoundError(job.product != Product::Module);
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(record, job));
    if (job.product == Product::Module) {
      auto owned = CreateLLVMCodeGen(compiler, "module", context);
      generator = owned.get();
      return owned;
    }
    preprocessor.setTokenWatcher([this](const Token &token) {
      if (!token.is(tok::identifier))
        return;
      if (const Position position = record.position(token.getLocation());
          position.file == record.source)
        record.identifiers.emplace(position, token.getIdentifierInfo());
    });
    return std::make_unique<Consumer>(*this);
  }

  void EndSourceFileAction() override {
    if (generator)
      module = generator->ReleaseModule();
  }

  Record &record;
  const Job &job;
  llvm::LLVMContext &context;
  CodeGenerator *generator = nullptr;
};

/// Opening a FIFO would block, and a device may never end.
struct RegularFiles : llvm::vfs::ProxyFileSystem {
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &path) override {
    const auto found = status(path);
    if (!found || !(found->isRegularFile() || found->isDirectory()))
      return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::openFileForRead(path);
  }
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> withBuiltInHeaders(Slice<File> headers) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const File &header : headers)
    memory->addFile(view(header.path), 0, llvm::MemoryBuffer::getMemBuffer(view(header.text)));
  auto disk = llvm::makeIntrusiveRefCnt<RegularFiles>(llvm::vfs::getRealFileSystem());
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(disk);
  both->pushOverlay(memory);
  return both;
}

std::shared_ptr<CompilerInvocation>
invocationFor(const Job &job, const IntrusiveRefCntPtr<llvm::vfs::FileSystem> &files,
              Listener &listener) {
  DiagnosticOptions diagnosticOptions;
  CreateInvocationOptions options;
  options.VFS = files;
  options.Diags = CompilerInstance::createDiagnostics(*files, diagnosticOptions, &listener, false);
  std::vector<const char *> arguments;
  for (const Bytes &argument : job.arguments)
    arguments.push_back(argument.data);
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(arguments, options);
  if (!invocation)
    return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getFrontendOpts().SkipFunctionBodies = job.product != Product::Module;
  // Without carets, clang prints no count of errors.
  invocation->getDiagnosticOpts().ShowCarets = false;
  if (job.product == Product::Functions)
    invocation->getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  for (const File &file : job.files) {
    auto buffer = llvm::MemoryBuffer::getMemBuffer(view(file.text), view(file.path));
    invocation->getPreprocessorOpts().addRemappedFile(view(file.path), buffer.release());
  }
  return invocation;
}

json::Array describeFiles(const Record &record) {
  json::Array files;
  for (const auto &[entry, file] : record.files) {
    json::Array includedAt;
    for (const Position &position : file.includedAt)
      includedAt.push_back(json::Array{record.fileNumber(position.file), position.offset});
    files.push_back(json::Object{{"path", json::Array(llvm::arrayRefFromStringRef(file.path))},
                                 {"is_system", file.isSystem},
                                 {"included_at", std::move(includedAt)}});
  }
  return files;
}

} // namespace

LLVMModuleRef shiftlint_compile(const Job *job, LLVMContextRef context, Sink report) {
  static const auto files = withBuiltInHeaders(job->builtInHeaders);
  Record record;
  Listener listener(record);
  Action action(record, *job, *llvm::unwrap(context));
  if (auto invocation = invocationFor(*job, files, listener); invocation && record.errors.empty()) {
    CompilerInstance compiler(invocation);
    record.compiler = &compiler;
    compiler.createVirtualFileSystem(files, &listener);
    compiler.createDiagnostics(&listener, false);
    compiler.ExecuteAction(action);
    action.report["files"] = describeFiles(record);
  }
  action.report["diagnostics"] = std::move(record.diagnostics);
  action.report["missing_headers"] = record.missingHeaders;
  std::string encoded;
  llvm::raw_string_ostream(encoded) << json::Value(std::move(action.report));
  report.write(report.target, encoded.data(), encoded.size());
  return llvm::wrap(action.module.release());
}

} // namespace shiftlint

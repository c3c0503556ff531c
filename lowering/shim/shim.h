// What Rust calls. src/clang/ffi.rs and src/translate/shim.rs declare the same.
#pragma once

#include <llvm-c/Types.h>

#include <cstddef>
#include <cstdint>

namespace shiftlint {

/// A NUL follows the last byte.
struct Bytes {
  const char *data;
  size_t size;
};

struct File {
  Bytes path;
  Bytes text;
};

struct Span {
  uint32_t start;
  uint32_t end;
};

/// From this offset of the source on, lines are numbered from `line`.
struct LineMark {
  uint32_t offset;
  uint32_t line;
};

template <class T> struct Slice {
  const T *data;
  size_t size;
  const T *begin() const { return data; }
  const T *end() const { return data + size; }
};

enum class Product : uint8_t { Types, Module, Functions };

struct Job {
  /// A driver's command line.
  Slice<Bytes> arguments;
  /// Read in place of the disk. The first is the source.
  Slice<File> files;
  /// The same in every job.
  Slice<File> builtInHeaders;
  /// The spans of the source whose types, or whose enclosing functions, are wanted.
  Slice<Span> sites;
  Slice<LineMark> lineMarks;
  /// Outside the source, function bodies are skipped in files that hold none of these.
  Slice<Bytes> bodyWords;
  Product product;
};

/// Hands text to its caller.
struct Sink {
  void *target;
  void (*write)(void *target, const char *text, size_t size);
};

extern "C" {
/// Writes a JSON report. The module may be null, and is the caller's.
LLVMModuleRef shiftlint_compile(const Job *job, LLVMContextRef context, Sink report);

/// `settings` are the texts of the `.clang-format` files, each after the one that it inherits from.
/// Writes a JSON list of offsets, lengths and blank texts, or nothing if a setting is faulty.
void shiftlint_format(File file, Slice<Bytes> settings, Slice<Span> spans, Sink replacements);

/// Writes all that an instruction or a constant is, but for an instruction's operands.
void shiftlint_identity(LLVMValueRef value, Sink identity);
void shiftlint_signature(LLVMValueRef function, Sink signature);
/// The line in the function itself, also for an inlined instruction; 0 if it has none.
uint32_t shiftlint_outermost_line(LLVMValueRef instruction);
/// Writes a line for each variable of the debug information: its line, name and type, with tabs.
void shiftlint_variables(LLVMModuleRef module, Sink variables);
/// Whether it can neither touch memory nor fault.
bool shiftlint_is_pure(LLVMValueRef instruction);
bool shiftlint_constant_offset(LLVMValueRef address, int64_t *offset);
uint32_t shiftlint_accessed_bytes(LLVMValueRef access);
/// What a load from a constant gives, or null.
LLVMValueRef shiftlint_loaded_constant(LLVMValueRef load);
/// What a load from `constant + n` gives where `n` is `index`, or null.
LLVMValueRef shiftlint_loaded_entry(LLVMValueRef load, uint32_t index);
/// Whether the callee had a body that no other can replace, and is now inlined.
bool shiftlint_inline(LLVMValueRef call);
/// Inlines a function's call of itself `depth` times, and makes a trap of the call that is left.
void shiftlint_unroll(LLVMValueRef call, unsigned depth);
/// Stores the result of `shiftlint.unset.*` in each scalar local, so that no pass can take a
/// local without a value for one that has the value of some other path.
void shiftlint_mark_unset_locals(LLVMValueRef function);
}

} // namespace shiftlint

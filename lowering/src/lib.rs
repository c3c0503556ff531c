//! Source text to IR to recurrences, and what a closed form costs on a target.

pub mod clang;
pub mod comparison;
pub mod compiler;
pub mod cost;

pub mod loops;
pub mod probe;
pub mod report;
pub mod rustc;
pub mod target;
pub mod timing;
pub mod worker;

mod process;
mod translate;

pub use compiler::Compilers;
pub use cost::{Cost, CostQuery, Verdict};
pub use shiftlint_syntax::Language;
pub use target::Target;
pub use worker::Worker;

/// A failure of the tools, as opposed to a verdict on the code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Error {
    #[error("cannot run {program}: {cause}. {remedy}")]
    MissingCompiler { program: String, cause: String, remedy: String },
    #[error("{program} {problem}")]
    CompilerFailed { program: String, problem: String },
    #[error("cannot read LLVM IR: {0}")]
    UnreadableIr(String),
    #[error("the LLVM worker {0}")]
    Worker(String),
    #[error("{0}")]
    UnknownTarget(String),
}

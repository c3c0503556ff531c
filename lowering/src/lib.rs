//! Source text to IR to recurrences, and what a closed form costs on a target.

pub mod clang;
pub mod comparison;
pub mod loops;
pub mod probe;
pub mod report;
pub mod timing;
pub mod worker;

mod compiler;
mod cost;
mod languages;
mod process;
mod stderr;
mod target;
mod translate;

pub use cost::{Cost, CostQuery, Verdict};
pub use languages::{Compilers, rustc};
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

//! A rewrite that has yet to be proved, or why there is none.

use std::collections::BTreeSet;

use shiftlint_fixes::Inexpressible;
use shiftlint_recurrence::Count;
use shiftlint_site::Subject;

use crate::change::Change;

#[derive(Clone, Debug)]
pub struct Attempt {
    pub count: Count,
    /// Attempts of one group differ only in how the count is spelt.
    pub group: usize,
    pub change: Change,
    pub original: Subject,
    pub replacement: Subject,
    /// The names of the source that the replacement computes with, as its tokens spell them.
    pub names: BTreeSet<String>,
    /// It calls a function, which only the compiler can tell from its namesakes.
    pub needs_certificate: bool,
    /// The loop stays for compilers that lack the builtin.
    pub is_guarded: bool,
    pub keeps_first_test: bool,
    /// It keeps the loop, and still counts in halves for the sake of 128-bit types.
    pub is_clumsy: bool,
    pub assumptions: Vec<Caveat>,
}

/// What a rewrite itself assumes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error("every `{0}` that reaches it converts to a 64-bit integer")]
    Converts(String),
    #[error("the comments on its rungs may stand without them")]
    CommentedRungs,
    #[error("no build warns that `{0}` is left unused")]
    LeftUnused(String),
    #[error("no build warns that `{0}` gets its first value after its `let`")]
    LateInit(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NoRewrite {
    #[error("this file defines `operator{0}` for a class, which may reach this template")]
    Overloaded(&'static str),
    #[error("the trip count is known, but `{0}` must be computed round by round")]
    Stepwise(String),
    #[error("the project forbids or redefines `__builtin_clzll`")]
    NoBuiltin,
    #[error("there is no certain place for `#include <type_traits>`")]
    NoTypeTraits,
    #[error(transparent)]
    Inexpressible(#[from] Inexpressible),
    #[error("its rewrite needs statements, and it stands inside an expression")]
    NeedsStatements,
    #[error("its rewrite would compute `{0}` twice")]
    ComputesTwice(String),
    #[error("its rewrite would leave a name unused")]
    LeavesUnused,
    #[error("its rewrite cannot be fitted into these lines")]
    DoesNotFit,
}

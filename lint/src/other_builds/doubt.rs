//! What a fix assumes of the builds that were not compiled.

/// Each message completes "it assumes that".
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Doubt {
    #[error("`{0}` means the same in every build")]
    Meaning(String),
    #[error("each unnamed type means the same in every build")]
    UnnamedType,
    #[error("`{0}` has the same type in every build")]
    DeducedType(String),
    #[error("what takes its value has the same type in every build")]
    Receiver,
    #[error("no build lets its members share their storage")]
    Layout,
    #[error("no instance of its template is given a volatile")]
    Volatile,
    #[error("`{0}` is a built-in integer type")]
    OpenType(String),
    #[error("the instances at hand have every `{0}` that occurs")]
    Instances(String),
    #[error("its function is the one that clang has compiled")]
    OtherFunction,
    #[error("the macro around its function only compiles it")]
    MacroArgument,
    #[error("no build reads the directives in its function differently")]
    Directives,
    #[error("no build reads `{0}` differently")]
    Surroundings(String),
    #[error("`{0}` keeps the value that another file gives it")]
    ForeignConstant(String),
    #[error("the lint `{0}` lets it pass")]
    Lint(String),
    #[error("nobody minds what clippy then says ({0})")]
    Clippy(String),
    #[error("no compiler for CUDA, OpenCL or the like builds it, where the builtins differ")]
    DeviceCode,
    #[error("no digraph, trigraph or line splice in its files bears on it")]
    OddSpelling,
    #[error("`{0}`, which the rewrite may compile to a call of, does not rely on it")]
    RuntimeHelper(String),
    #[error("`{0}`, which an `#[expect]` names, still fires without the loop")]
    Expectation(String),
    #[error("nothing reads what the loop has stored after an overflow panics in it")]
    Unwinding,
    #[error("it does not matter which of its counters overflows first")]
    OverflowOrder,
    #[error("nothing in scope gives `{0}` another meaning")]
    Captured(String),
}

impl Doubt {
    pub fn about(name: &str) -> Self {
        if name.is_empty() { Self::UnnamedType } else { Self::Meaning(name.to_owned()) }
    }
}

#[derive(Default)]
pub struct Doubts {
    /// About the names in the loop, which every rewrite relies on.
    pub names: Vec<Doubt>,
    /// About the code around the loop, which a self-contained rewrite does not rely on.
    pub context: Vec<Doubt>,
}

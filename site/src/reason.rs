//! Why a candidate is no site, why a site can have no fix, and what its probe takes for granted.

use thiserror::Error;

/// Why a candidate has no probe.
#[derive(Clone, Debug, PartialEq)]
pub enum Unresolved {
    /// The text shows that it is no arithmetic on built-in integers.
    NotInteger(NotInteger),
    /// No definition of this name is at hand.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum NotInteger {
    #[error("control jumps into it or out of it")]
    Jumps,
    #[error("it handles text")]
    Text,
    #[error("it calls `{0}`")]
    Calls(String),
    #[error("it has too many variables")]
    TooManyVariables,
    #[error("its subscript changes from round to round")]
    MovingSubscript,
    #[error("`{0}` is a bit-field")]
    BitField(String),
    #[error("`{0}` is a pointer or a reference")]
    Pointer(String),
    #[error("`{0}` is no plain integer")]
    Variable(String),
    #[error("`{0}` is no built-in integer type or constant")]
    Name(String),
    #[error("an operand is `{0}`")]
    Qualified(String),
    #[error("it uses `std::{0}`")]
    Library(String),
    #[error("it uses two things named `{0}`")]
    Namesakes(String),
    #[error("it depends on the parameter `{0}`")]
    Parameter(String),
    #[error("the project gives `{0}` a meaning of its own")]
    Redefined(String),
    #[error("a test before it leaves `{0}` one value")]
    Pinned(String),
    #[error("the macro `{0}` names variables of its own")]
    Macro(String),
}

impl From<NotInteger> for Unresolved {
    fn from(reason: NotInteger) -> Self {
        Self::NotInteger(reason)
    }
}

/// What keeps a loop from being rewritten, whatever it computes.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Obstacle {
    #[error("it is in a macro, whose arguments may be any expression or type")]
    InMacro,
    #[error("a macro after it holds an `else`")]
    HiddenElse,
    #[error("it is an argument of a macro")]
    MacroArgument,
    #[error("it is an argument of `{0}!`")]
    Quoted(String),
    #[error("a preprocessor directive stands inside it")]
    Directive,
    #[error("it is in the header of a `for`")]
    InHeader,
    #[error("a pragma applies to it")]
    Pragma,
    #[error("an attribute stands on it or inside it")]
    Attribute,
    #[error("a macro or an attribute stands just before it")]
    AfterMacro,
    #[error("a jump can land inside it")]
    Label,
    #[error("its rungs have a type of their own")]
    TypedRungs,
    #[error("`{0}` and `{1}` may be the same object")]
    Aliasing(String, String),
    #[error("the type of `{0}` may depend on a `cfg`")]
    TypeByCfg(String),
    #[error("the type that its value is stored in is not known")]
    StoredType,

    #[error("the function's return type is not known")]
    ReturnType,
}

/// What a probe takes for granted. Each message completes "it assumes that".
#[derive(Clone, Debug, PartialEq, Eq, Hash, Error)]
pub enum Guess {
    #[error("every build declares `{0}` alike")]
    Declaration(String),
    #[error("`{0}` is the member of that name in the files at hand")]
    Member(String),
    #[error("`{place}` has the type of the members named `{member}` in the headers at hand")]
    MemberType { place: String, member: String },
    #[error("no build uses the definitions of `{0}` that are not plain integers")]
    IntegerDefinitions(String),
    #[error("no build defines `{0}` differently")]
    Default(String),
}

//! Why a candidate is no finding, why a finding has no fix, and why a fix is unsafe.
//! Each message is a clause.

use serde::{Deserialize, Serialize};
use shiftlint_lowering::Target;
use shiftlint_recurrence::{Fault, Refutation, Rejection};
use shiftlint_site::{Guess, NotInteger, Obstacle};
use shiftlint_syntax::{MAX_NESTING, Oracle, Twin};
use thiserror::Error;

use crate::certify::{Refusal, Uncompiled};
use crate::other_builds::Doubt;
use crate::reach::DroppedHelper;
use crate::repair::{Caveat, NoRewrite};

#[derive(Clone, Debug, Error)]
pub enum SkipReason {
    #[error(transparent)]
    OnPurpose(Twin),
    #[error(transparent)]
    NotInteger(NotInteger),
    #[error(transparent)]
    Rejected(Rejection),
    #[error("`{0}` is not selected")]
    NotSelected(&'static str),
    #[error("a rewrite would not pay on {target}: {reason}")]
    WouldNotPay { target: Target, reason: String },
    #[error("it does not look like a count that a selected rule reports, and {0}")]
    Unlikely(Cause),
    #[error("it stops short, but may never get a value for which that matters")]
    MaySuffice,
    #[error("the compiler does not confirm that it calls itself")]
    MayCallNamesake,
    #[error("a comment allows it")]
    Allowed,
}

/// Why a candidate is unconfirmed.
#[derive(Clone, Debug, Error)]
pub enum Cause {
    #[error("the loop does not parse")]
    DoesNotParse,
    #[error("no definition of `{name}` is at hand")]
    Undefined { name: String, remedy: &'static str },
    #[error("{unknown}")]
    UnknownType { unknown: UnknownType, remedy: &'static str },
    #[error("the loop does not compile alone: {0}")]
    DoesNotCompile(String),
    #[error("the compiler could not be run")]
    CompilerFailed,
    #[error("its cost could not be measured")]
    CostFailed,
}

impl Cause {
    pub fn remedy(&self) -> String {
        let remedy = match self {
            Self::DoesNotParse => &format!(
                "correct its syntax, or move it out of macros and of nesting deeper than {MAX_NESTING}"
            ),
            Self::Undefined { remedy, .. } | Self::UnknownType { remedy, .. } => *remedy,
            Self::DoesNotCompile(_) => "correct it, or rewrite it by hand",
            Self::CompilerFailed | Self::CostFailed => "see the error",
        };
        remedy.to_owned()
    }
}

#[derive(Clone, Debug, Error)]
#[error("the type of `{expression}` is not known: {cause}")]
pub struct UnknownType {
    pub expression: String,
    pub cause: String,
}

#[derive(Clone, Debug, Error)]
pub enum NoFix {
    #[error(transparent)]
    Obstacle(Obstacle),
    #[error(transparent)]
    UnknownType(UnknownType),
    #[error(transparent)]
    NoRewrite(NoRewrite),
    #[error("nothing before it rules out bits of `{0}` above those that it tests")]
    HighBits(String),
    #[error("it is not proved yet")]
    NotProvedYet,
    #[error("it has too many combinations of definitions to prove a rewrite for each")]
    TooManyVariants,
    #[error("no input is known on which the loop has a result")]
    NoInput,
    #[error("the loop does not compile beside its rewrite")]
    LoopDoesNotCompile,
    #[error("the rewrite is not proved: {0}")]
    NotProved(ProofFailure),
    #[error("the rewrite is not proved in another build: {0}")]
    NotProvedInOtherBuild(ProofFailure),
    #[error("the compiler could not be run")]
    CompilerFailed,
    #[error(transparent)]
    Refused(Refusal),
    #[error("its function no longer compiles: {0}")]
    NoLongerCompiles(Uncompiled),
    #[error("it is no longer proved for every input")]
    NoLongerTotal,
    #[error("it is unconfirmed since the last edit: {0}")]
    NoLongerConfirmed(Cause),
    #[error("it is unconfirmed since the last edit: a bracket or a comment is left open")]
    HalfTyped,
}

#[derive(Clone, Debug, Error, Serialize, Deserialize)]
pub enum ProofFailure {
    #[error("it does not compile: {0}")]
    DoesNotCompile(String),
    #[error(transparent)]
    Refuted(Refutation),
}

#[derive(Clone, Debug, Error)]
pub enum Assumption {
    #[error("the exact count is meant, also where the code now gives another or none")]
    ExactCount,
    #[error("the library writes the digits and a minus sign, and nothing else")]
    PlainFormatting,
    #[error(transparent)]
    Probe(Guess),
    #[error("`{0}` is a built-in integer type")]
    BuiltInInteger(String),
    #[error("{0} can be written even when the loop runs no round")]
    Writable(String),
    #[error("its function, which does not compile here ({0}), means what it seems to")]
    NotCompiled(Uncompiled),
    #[error("no build has the definitions with which the loop does not compile")]
    NoBrokenBuild,
    #[error("`{value}` is never {inputs}, for which the loop {fault}")]
    Excluded { value: String, inputs: String, fault: Fault },
    #[error(transparent)]
    NoOracle(Oracle),
    #[error(
        "it pays on {target}, where {reason}. The `targets` setting names the machines that count"
    )]
    Pays { target: Target, reason: String },
    #[error(transparent)]
    Rewrite(Caveat),
    #[error(transparent)]
    OtherBuilds(Doubt),
}

/// How the user can get a fix that suits them better.
#[derive(Clone, Debug, Error)]
pub enum Advice {
    #[error(transparent)]
    Helper(DroppedHelper),
    #[error(
        "the `#if` goes with `compilers = [\"gcc\", \"clang\"]`, or with the header that `shiftlint helper` prints"
    )]
    Guard,
    #[error("--unsafe-fixes removes the loop instead, and assumes: {0}")]
    WithoutLoop(String),
    #[error("one-digit values are faster in the loop, and with `spelling = \"small-values\"`")]
    SmallValues,
}

//! The mathematics of shiftlint. Nothing here does I/O or knows of source text or LLVM.

pub mod certificate;
pub mod curve;
pub mod ir;
pub mod start_range;

mod count;
mod integer;
mod matcher;
mod mend;
mod prove;
mod range;
mod recurrence;
mod symbolic;

pub use count::{Count, Levels, Operand, Radix, Sign};
pub use integer::{Int, IntType, Interval};
pub use matcher::{Written, match_recurrence, match_written};
pub use mend::Mend;
pub use prove::{Proof, Refutation, prove};
pub use range::Ranges;
pub use recurrence::{
    Affine, Convention, Effect, Excluded, Fault, Flaw, Outcome, RETURNED, Recurrence, Rejection,
    Shape, Slip, Stair,
};

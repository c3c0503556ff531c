//! The mathematics of shiftlint. Nothing here does I/O or knows of source text or LLVM.

pub mod certificate;
pub mod ir;
pub mod start_range;

mod count;
mod integer;
mod matcher;
mod prove;
mod range;
mod recurrence;
mod symbolic;

pub use count::{Count, Levels, Operand, Radix, Sign};
pub use integer::{Int, IntType, Interval};
pub use matcher::match_recurrence;
pub use prove::{Proof, Refutation, prove};
pub use range::Ranges;
pub use recurrence::{
    Affine, Convention, Effect, Excluded, Fault, Outcome, RETURNED, Recurrence, Rejection, Shape,
    Stair,
};

//! Runs IR on a whole range of inputs at once.

mod algebra;
mod bounds;
mod execute;
mod no_wrap;
mod operations;
mod region;
mod term;

pub(crate) use algebra::Algebra;
pub(crate) use execute::{Ending, Executor};
pub(crate) use region::Region;
pub(crate) use term::Term;

use crate::integer::{Int, Interval};
use crate::recurrence::{Fault, Rejection};

/// Why a run gave no result for its range.
#[derive(Debug)]
pub(crate) enum Stop {
    /// Something is undecided: try again with the inputs up to this one.
    Narrow(Int),
    Fault(Fault),
    Reject(Rejection),
}

impl From<Rejection> for Stop {
    fn from(rejection: Rejection) -> Self {
        Self::Reject(rejection)
    }
}

/// A piece of the domain and what happens on all of it.
pub(crate) type Piece<T> = (Interval, Result<T, Fault>);

/// Covers `domain`, in order, with pieces on which `attempt` needs no further narrowing.
pub(crate) fn cover<T>(
    domain: Vec<Interval>,
    mut attempt: impl FnMut(Interval) -> Result<T, Stop>,
) -> impl Iterator<Item = Result<Piece<T>, Rejection>> {
    let mut pending: Vec<Interval> = domain.into_iter().rev().collect();
    std::iter::from_fn(move || {
        let whole = pending.pop()?;
        let mut piece = whole;
        let result = loop {
            match attempt(piece) {
                Ok(result) => break Ok(result),
                Err(Stop::Fault(fault)) => break Err(fault),
                Err(Stop::Narrow(last)) if last < piece.max => piece.max = last,
                Err(Stop::Narrow(_)) => return Some(Err(Rejection::SeveralInputs)),
                Err(Stop::Reject(rejection)) => return Some(Err(rejection)),
            }
        };
        if piece.max < whole.max {
            pending.push(Interval::new(piece.max + 1, whole.max));
        }
        Some(Ok((piece, result)))
    })
}

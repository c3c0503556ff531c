//! Proves that a fix equals its loop for every input, by splitting the input's range.

use serde::{Deserialize, Serialize};

use crate::integer::{Int, Interval};
use crate::ir::{Function, Op};
use crate::recurrence::{Excluded, Fault, Rejection};
use crate::symbolic::{Algebra, Ending, Executor, Region, Stop, Term, cover};

/// A 128-bit `ilog10` takes about a thousand.
const MAX_PIECES: usize = 8192;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// The ranges on which the two were compared. With none, nothing is proved.
    pub pieces: usize,
    /// Inputs on which the original has no result, so that nothing was compared.
    pub excluded: Vec<Excluded>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refutation {
    #[error("it gives another result for {0}")]
    Differs(Int),
    #[error("it {1} for {0}")]
    Faults(Int, Fault),
    #[error("it overflows the counter where the loop does not, or the reverse, for {0}")]
    OverflowDiffers(Int),
    #[error("it cannot be decided")]
    Undecided,
}

/// Compares every result of two probes with the same inputs, wherever `original` has one. The
/// range of the slot `primary` is split, less `ignored`; the other inputs stay symbolic.
pub fn prove(
    original: &Function,
    fix: &Function,
    primary: usize,
    ignored: &[Interval],
) -> Result<Proof, Refutation> {
    let original = match Region::new(original) {
        Err(Rejection::Unreachable) => return Ok(Proof::default()),
        region => region.map_err(|_| Refutation::Undecided)?,
    };
    let fix = Region::new(fix).map_err(|_| Refutation::Undecided)?;
    let types = |region: &Region| region.inputs.iter().map(|input| input.ty).collect::<Vec<_>>();
    // The executor does not check the `exact` flag.
    let is_exact =
        |id: usize| matches!(fix.function.values[id].op, Op::Binary(_, flags, ..) if flags.exact);
    if types(&original) != types(&fix)
        || fix.instructions().any(is_exact)
        || original.inputs.get(primary).is_none_or(|input| input.ty.width == 0)
    {
        return Err(Refutation::Undecided);
    }
    let derived = original.derived_slots(primary);
    let compare_on = |piece: Interval| {
        let (mut algebra, inputs) = Executor::start(&original, primary, &derived, piece)?;
        let expected = Executor::new(&original, &mut algebra).finish(&inputs)?;
        match Executor::new(&fix, &mut algebra).finish(&inputs) {
            Ok(actual) => compare(&algebra, &expected, &actual, piece),
            Err(Stop::Fault(fault)) => Ok(Err(Refutation::Faults(piece.min, fault))),
            Err(stop) => Err(stop),
        }
    };
    let domain = ignored.iter().fold(original.domain(primary), |domain, hole| {
        domain.into_iter().flat_map(|whole| whole.without(*hole)).collect()
    });
    let mut proof = Proof::default();
    for (index, piece) in cover(domain, compare_on).enumerate() {
        match piece {
            Ok((_, Ok(verdict))) if index < MAX_PIECES => {
                verdict?;
                proof.pieces += 1;
            }
            Ok((inputs, Err(fault))) if index < MAX_PIECES => {
                Excluded { inputs, fault }.add_to(&mut proof.excluded);
            }
            _ => return Err(Refutation::Undecided),
        }
    }
    Ok(proof)
}

fn compare(
    algebra: &Algebra,
    expected: &Ending,
    actual: &Ending,
    piece: Interval,
) -> Result<Result<(), Refutation>, Stop> {
    let shape = |ending: &Ending| {
        ending.results.iter().map(|result| (result.0, result.1)).collect::<Vec<_>>()
    };
    if shape(expected) != shape(actual) {
        return Ok(Err(Refutation::Differs(piece.min)));
    }
    for ((_, ty, want), (_, _, got)) in expected.results.iter().zip(&actual.results) {
        let gap = algebra.low_bits(&(want.clone() - got.clone()), ty.width.max(1));
        if want == got || (ty.width > 0 && gap == Term::default()) {
            continue;
        }
        if !algebra.depends_on_primary(&gap) {
            // Other terms may be equal though they look different.
            let is_linear = gap.parts.iter().all(|part| algebra.as_input(part.0).is_some());
            return Ok(Err(if is_linear {
                Refutation::Differs(piece.min)
            } else {
                Refutation::Undecided
            }));
        }
        algebra.settle_decisions(&gap)?;
        return Err(Stop::Narrow(piece.min + ((piece.max - piece.min) >> 1u32)));
    }
    if expected.panic_free != actual.panic_free || !actual.no_wrap.follow_from(&expected.no_wrap) {
        return Ok(Err(Refutation::OverflowDiffers(piece.min)));
    }
    Ok(Ok(()))
}

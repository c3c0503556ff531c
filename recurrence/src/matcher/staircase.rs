//! Runs a region on its whole domain and records what each piece gives.

use itertools::Itertools;

use crate::integer::{Int, IntType, Interval};
use crate::ir::{BlockId, Op};
use crate::recurrence::{Excluded, Fault, Rejection, Shape};
use crate::symbolic::{Algebra, Executor, Region, Stop, Term, cover};

/// A signed 128-bit value shifted by one takes about 260.
const MAX_PIECES: usize = 600;
/// Trip counts fall towards zero and rise after it; a few more turns allow for special values.
const MAX_TURNS: usize = 4;
/// Each costs hundreds of rounds. The idiom has one at either end of its domain, or one a bit.
const MAX_ENDLESS_PIECES: usize = 70;

/// A result on one piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Seen {
    /// A constant, plus perhaps a multiple of another input.
    Linear(Int, Option<(usize, Int)>),
    /// The primary input's own slot, with these bounds.
    Leftover(Interval),
    Stepwise,
}

pub(super) struct Step {
    pub inputs: Interval,
    pub trips: u32,
    pub results: Vec<(usize, IntType, Seen)>,
}

pub(super) struct Staircase {
    pub input: usize,
    pub steps: Vec<Step>,
    pub excluded: Vec<Excluded>,
}

impl Step {
    /// What tells one level from the next.
    pub fn counters(&self) -> Vec<Seen> {
        let seen = self.results.iter().map(|result| result.2);
        seen.filter(|seen| matches!(seen, Seen::Linear(..))).collect()
    }
}

impl Staircase {
    pub fn measure(
        region: &Region,
        input: usize,
        domain: Vec<Interval>,
    ) -> Result<Self, Rejection> {
        let derived = region.derived_slots(input);
        let updates = updating_blocks(region);
        let run_on = |piece: Interval| {
            let (mut algebra, inputs) = Executor::start(region, input, &derived, piece)?;
            let ending = Executor::new(region, &mut algebra).finish(&inputs)?;
            let trips = updates.iter().map(|&block| ending.visits[block]).max().unwrap_or(0);
            let mut results = Vec::new();
            for (slot, ty, term) in ending.results {
                if !derived.contains(&slot) || term != inputs[slot] {
                    results.push((slot, ty, observe(&mut algebra, slot, ty, &term)?));
                }
            }
            Ok(Step { inputs: piece, trips, results })
        };
        let mut staircase = Self { input, steps: Vec::new(), excluded: Vec::new() };
        let mut endless = 0;
        for (index, piece) in cover(domain, run_on).enumerate() {
            let (inputs, result) = piece?;
            endless += usize::from(matches!(result, Err(Fault::NeverEnds | Fault::RunsLong)));
            match result {
                Ok(step) => staircase.steps.push(step),
                Err(fault) => Excluded { inputs, fault }.add_to(&mut staircase.excluded),
            }
            let is_erratic = index % 16 == 15 && staircase.turns() > MAX_TURNS;
            if index > MAX_PIECES || endless > MAX_ENDLESS_PIECES || is_erratic {
                return Err(Rejection::NoStaircase);
            }
            if index % 16 == 15 && staircase.is_linear() {
                return Err(Rejection::IrregularSteps);
            }
        }
        let slots = |step: &Step| step.results.iter().map(|result| result.0).collect_vec();
        if !staircase.steps.iter().map(slots).all_equal() {
            return Err(Rejection::SeveralExits);
        }
        staircase.mark_stepwise();
        Ok(staircase)
    }

    /// A result that is stepwise anywhere is so everywhere, even where no round ran.
    fn mark_stepwise(&mut self) {
        for index in 0..self.steps.first().map_or(0, |step| step.results.len()) {
            if self.steps.iter().any(|step| step.results[index].2 == Seen::Stepwise) {
                self.steps.iter_mut().for_each(|step| step.results[index].2 = Seen::Stepwise);
            }
        }
    }

    /// Takes one from the count of each negative input, and says whether there was any.
    pub fn discount_sign(&mut self) -> bool {
        let negative = self.steps.iter_mut().filter(|step| step.inputs.max < 0);
        let mut has_sign = false;
        for (.., seen) in negative.flat_map(|step| &mut step.results) {
            if let Seen::Linear(count, None) = seen {
                *count -= 1;
                has_sign = true;
            }
        }
        has_sign
    }

    /// Whether the latest stairs are all as long as each other, as in `for (i = 0; i < n; i++)`.
    fn is_linear(&self) -> bool {
        let lengths = |last: &[Step; 12]| {
            last.iter().map(|step| step.inputs.max - step.inputs.min).all_equal()
        };
        self.steps.last_chunk().is_some_and(lengths)
    }

    fn turns(&self) -> usize {
        let trips = self.steps.iter().map(|step| step.trips).dedup();
        trips.tuple_windows().map(|(before, after)| before < after).dedup().count()
            + self.excluded.len()
    }

    pub fn require_enough_stairs(&self, shape: Shape) -> Result<(), Rejection> {
        let mut distinct: Vec<Vec<Seen>> = Vec::new();
        for counters in self.steps.iter().map(Step::counters) {
            if distinct.len() < 4 && !distinct.contains(&counters) {
                distinct.push(counters);
            }
        }
        let max_trips = self.steps.iter().map(|step| step.trips).max();
        match (shape, distinct.len(), max_trips) {
            (_, _, None) => Err(Rejection::NoStaircase),
            (Shape::Ladder, ..4, _) => Err(Rejection::TooFewRungs),
            (Shape::Loop, ..4, Some(..3)) => Err(Rejection::TooFewRounds),
            (_, ..2, _) => Err(Rejection::NoCounter),
            _ => Ok(()),
        }
    }
}

fn observe(algebra: &mut Algebra, slot: usize, ty: IntType, term: &Term) -> Result<Seen, Stop> {
    algebra.settle_decisions(term)?;
    if slot == algebra.primary {
        let value = algebra.read(term, ty);
        return Ok(Seen::Leftover(algebra.bounds(&value)));
    }
    match term.parts[..] {
        _ if algebra.depends_on_primary(term) => Err(Rejection::UsesDigits.into()),
        _ if ty.width == 0 => Ok(Seen::Stepwise),
        [] => Ok(Seen::Linear(ty.wrap(term.constant), None)),
        [(atom, coefficient)] => Ok(match algebra.as_input(atom) {
            Some(source) => Seen::Linear(term.constant, Some((source, coefficient))),
            None => Seen::Stepwise,
        }),
        _ => Ok(Seen::Stepwise),
    }
}

/// The blocks that compute a carried value's next state. The busiest runs once a round.
fn updating_blocks(region: &Region) -> Vec<BlockId> {
    let function = region.function;
    let mut blocks = Vec::new();
    for &(latch, header) in &region.back_edges {
        blocks.push(latch);
        for &id in &function.blocks[header].instructions {
            let Op::Phi(incoming) = &function.values[id].op else { break };
            let next = incoming.iter().filter(|edge| edge.0 == latch).map(|edge| edge.1);
            let next = next.filter(|&next| !matches!(function.values[next].op, Op::Phi(_)));
            for next in next {
                let holds =
                    |&&block: &&BlockId| function.blocks[block].instructions.contains(&next);
                blocks.extend(region.blocks.iter().find(holds));
            }
        }
    }
    blocks.retain(|&block| block != region.entry);
    blocks
}

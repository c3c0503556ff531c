//! The values that a timed probe starts with.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use shiftlint_recurrence::ir::{BlockId, Function, Op, ValueId};
use shiftlint_recurrence::start_range::start_range;
use shiftlint_recurrence::{Int, IntType, Interval, Recurrence, Stair};

/// Calls in a pass: far more than a branch predictor can learn by heart.
pub(super) const ROWS: usize = 1 << 16;
/// Distinct values of one level.
const SAMPLES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lengths {
    /// Every count is equally likely.
    Mixed,
    /// The lowest count that a positive input has.
    OneDigit,
    /// The highest count.
    FullWidth,
}

impl Lengths {
    pub const ALL: [Self; 3] = [Self::Mixed, Self::OneDigit, Self::FullWidth];
}

impl fmt::Display for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mixed => "mixed",
            Self::OneDigit => "one-digit",
            Self::FullWidth => "full-width",
        })
    }
}

pub(super) struct Starts {
    /// By slot. The others are read from a row.
    pub constants: Vec<Option<u128>>,
    /// Sample rows for each level, from the lowest with a positive input.
    levels: Vec<Vec<Vec<u8>>>,
}

impl Starts {
    /// `probe` still has its leading statements, which say what the other variables hold.
    pub fn new(probe: &Function, recurrence: &Recurrence) -> Option<Self> {
        let (entry, markers) = markers(probe)?;
        let constant = |&(start, ty): &(ValueId, IntType)| match ty.width {
            0 => Some(0),
            _ => start_range(probe, start, entry).single(),
        };
        let constants = markers.iter().map(constant).collect_vec();
        let fed = markers.iter().zip(&constants).filter(|slot| slot.1.is_none());

        let (primary, primary_type) = *markers.get(recurrence.input)?;
        let mut pinned = probe.clone();
        // With the input fixed, a saved sign has one value. A free variable gets its smallest.
        let mut row = |input: Int| {
            let bits = IntType { signed: false, ..primary_type }.wrap(input).as_u128();
            pinned.values[primary].op = Op::Constant(bits);
            let values = fed.clone().map(|(&(start, ty), _)| {
                let intervals = start_range(&pinned, start, entry).intervals(ty.signed);
                let nearest = intervals.iter().map(|it| Int::ZERO.clamp(it.min, it.max));
                Some(nearest.min_by_key(|value| value.abs())?.as_u128().to_ne_bytes())
            });
            values.collect::<Option<Vec<_>>>().map(|values| values.concat())
        };

        let mut random = fastrand::Rng::with_seed(1);
        let positive = recurrence.stairs.iter().filter(|stair| stair.inputs.max > 0);
        let lowest = positive.map(|stair| stair.level).min().unwrap_or(0);
        let samples = |level| {
            let stairs = recurrence.stairs.iter().filter(|stair| stair.level == level);
            let draw = |stair: &Stair| row(within(stair.inputs, &mut random));
            stairs.cycle().take(SAMPLES).filter_map(draw).collect_vec()
        };
        let levels = (lowest..=recurrence.levels.top).map(samples);
        let levels = levels.filter(|rows| !rows.is_empty()).collect_vec();
        (!levels.is_empty()).then_some(Self { constants, levels })
    }

    /// The standard input of the timing program.
    pub fn rows(&self, lengths: Lengths) -> Vec<u8> {
        let levels = match lengths {
            Lengths::Mixed => &self.levels[..],
            Lengths::OneDigit => &self.levels[..1],
            Lengths::FullWidth => &self.levels[self.levels.len() - 1..],
        };
        let (mut random, mut rows) = (fastrand::Rng::with_seed(2), Vec::new());
        for _ in 0..ROWS {
            let samples = &levels[random.usize(..levels.len())];
            rows.extend_from_slice(&samples[random.usize(..samples.len())]);
        }
        rows
    }
}

/// The block of the input markers, and each slot's start value and type.
fn markers(probe: &Function) -> Option<(BlockId, Vec<(ValueId, IntType)>)> {
    let marker = |&id: &ValueId| match probe.values[id].op {
        Op::Input { signed, start, .. } => {
            Some((start, IntType { width: probe.values[id].width, signed }))
        }
        _ => None,
    };
    let blocks =
        probe.blocks.iter().map(|it| it.instructions.iter().filter_map(marker).collect_vec());
    blocks.enumerate().find(|block| !block.1.is_empty())
}

fn within(interval: Interval, random: &mut fastrand::Rng) -> Int {
    interval.min + Int::from(random.u128(..=(interval.max - interval.min).as_u128()))
}

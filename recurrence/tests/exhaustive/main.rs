//! The matcher, the prover and the certificate against plain evaluation, on every small input.

mod builder;
mod certificate;
mod formulas;
mod interpreter;
mod matcher;
mod programs;
mod prover;
mod spellings;

use shiftlint_recurrence::{Int, IntType, Interval};

const fn unsigned(width: u32) -> IntType {
    IntType { width, signed: false }
}

const fn signed(width: u32) -> IntType {
    IntType { width, signed: true }
}

fn each(interval: Interval) -> impl Iterator<Item = Int> + Clone {
    (0..=(interval.max - interval.min).as_i128()).map(move |offset| interval.min + offset)
}

/// The seeds of a random test. `SHIFTLINT_TEST_PROGRAMS` sets their number for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("SHIFTLINT_TEST_PROGRAMS").ok();
    0..asked.map_or(usual, |count| count.parse().expect("SHIFTLINT_TEST_PROGRAMS is a number"))
}

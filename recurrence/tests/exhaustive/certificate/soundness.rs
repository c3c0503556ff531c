//! Two random functions that get a certificate must do the same on every input.

use std::panic::catch_unwind;

use fastrand::Rng;
use shiftlint_recurrence::certificate::{Annotated, certify};

use super::generator::pair;
use super::lowering::lower;
use super::mutants::{CHANGES, changed, misplace_hints, widen_sites};
use super::syntax::Program;
use super::world::{inputs, observe};
use crate::programs::pick;
use crate::seeds;

/// An original that runs more blocks counts as endless. A fix gets ten times as many.
const BLOCKS: u32 = 300;

/// How `after` strays from `before`, where that is defined.
///
/// No input is let off as excluded: a proof may exclude only those on which the loop has no result.
pub fn difference([before, after]: &[Annotated; 2], may_add_access: bool) -> Option<String> {
    if before.signature != after.signature {
        return Some("the signatures differ".into());
    }
    inputs(before.function.values[0].width).find_map(|input| {
        let (want, allowed) = observe(before, input, BLOCKS).ok()?;
        match observe(after, input, 10 * BLOCKS) {
            Ok((got, _)) if got != want => Some(format!("{input:?} gives {got:?}, not {want:?}")),
            Ok((_, made)) if may_add_access || made.are_among(&allowed) => None,
            Ok(_) => Some(format!("it touches more memory on {input:?}")),
            Err(fault) => Some(format!("it {fault} on {input:?}")),
        }
    })
}

#[derive(Debug, Default)]
struct Tally {
    pairs: u32,
    equal: u32,
    /// With something proved of every site.
    equal_and_certified: u32,
    differing: u32,
    differing_and_certified: u32,
}

/// Judges a pair for each seed, and fails on the shortest that has an untrue certificate.
fn check(usual: u64, alter: impl Fn(&mut Rng, &mut [Program; 2]) -> [Annotated; 2]) -> Tally {
    let (mut tally, mut faults) = (Tally::default(), Vec::new());
    for seed in seeds(usual) {
        let rng = &mut Rng::with_seed(seed);
        let mut programs = pair(rng);
        let functions = alter(rng, &mut programs);
        let verdict = catch_unwind(|| certify(&functions[0], &functions[1]));
        let proofs = verdict.as_ref().ok().and_then(|verdict| verdict.as_ref().ok());
        let may_add_access = proofs.is_none_or(|all| all.iter().any(|it| it.adds_access));
        let difference = difference(&functions, may_add_access);
        tally.pairs += 1;
        if difference.is_some() {
            tally.differing += 1;
            tally.differing_and_certified += u32::from(proofs.is_some());
        } else {
            let is_proved = proofs.is_some_and(|all| all.iter().all(|it| it.proof.pieces > 0));
            tally.equal += 1;
            tally.equal_and_certified += u32::from(is_proved);
        }
        let fault = match (&verdict, difference) {
            (Err(_), _) => "a panic".into(),
            (Ok(Ok(proofs)), Some(difference)) => format!("{proofs:?}, but {difference}"),
            _ => continue,
        };
        faults.push((functions[0].notes.len(), seed, fault, programs));
    }
    println!("{tally:?}");
    if let Some((_, seed, fault, [before, after])) = faults.iter().min_by_key(|fault| fault.0) {
        panic!("{} untrue answers; seed {seed}: {fault}\n{before:?}\n{after:?}", faults.len());
    }
    tally
}

impl Tally {
    /// Without enough of both kinds, a test would show little.
    fn require(&self, certified: f64, differing: f64) {
        let share = |count| f64::from(count) / f64::from(self.pairs);
        assert!(share(self.equal_and_certified) >= certified, "few are certified: {self:?}");
        assert!(share(self.differing) >= differing, "few differ: {self:?}");
    }
}

fn any_change(rng: &mut Rng, programs: &mut [Program; 2]) -> [Annotated; 2] {
    let change = pick(rng, &CHANGES);
    changed(rng, change, programs)
}

/// The few that differ have places that overlap.
#[test]
fn functions_and_their_closed_forms() {
    check(300, |_, programs| programs.each_ref().map(lower)).require(0.6, 0.0);
}

#[test]
fn functions_and_spoilt_fixes() {
    check(1500, any_change).require(0.15, 0.3);
}

#[test]
fn sites_that_take_in_too_much() {
    let tally = check(500, |rng, programs| {
        programs.iter_mut().for_each(widen_sites);
        if rng.bool() { any_change(rng, programs) } else { programs.each_ref().map(lower) }
    });
    tally.require(0.1, 0.15);
}

#[test]
fn wrong_and_missing_hints() {
    let tally = check(500, |rng, programs| {
        let mut functions =
            if rng.bool() { any_change(rng, programs) } else { programs.each_ref().map(lower) };
        for _ in 0..rng.u8(1..=2) {
            let side = rng.usize(..2);
            misplace_hints(rng, &mut functions[side]);
        }
        functions
    });
    tally.require(0.15, 0.15);
}

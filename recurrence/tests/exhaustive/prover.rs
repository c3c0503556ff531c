//! Whatever the prover says of two random programs must be so.

use fastrand::Rng;
use itertools::Itertools;
use shiftlint_recurrence::ir::{BinaryOp, Function};
use shiftlint_recurrence::{Fault, Int, IntType, Interval, Refutation, prove};

use crate::builder::Builder;
use crate::interpreter::run;
use crate::programs::{mutant, pick, program, types};
use crate::{each, seeds};

struct Pair {
    types: Vec<IntType>,
    original: Function,
    fix: Function,
    /// The values of the primary input that count.
    domain: Interval,
}

impl Pair {
    /// Two copies of a random program.
    fn new(rng: &mut Rng) -> Self {
        let types = types(rng);
        let original = program(rng, &types);
        Self { fix: original.clone(), original, domain: types[0].values(), types }
    }

    fn narrow(&mut self, rng: &mut Rng) {
        let min = Int::new(rng.i128(self.domain.min.as_i128()..=self.domain.max.as_i128()));
        self.domain = Interval::new(min, self.domain.max.min(min + rng.i128(0..8)));
    }

    /// Every list of arguments that starts with `primary`.
    fn arguments(&self, primary: Int) -> impl Iterator<Item = Vec<Int>> {
        let others = self.types[1..].iter().map(|ty| ty.values());
        [Interval::point(primary)].into_iter().chain(others).map(each).multi_cartesian_product()
    }

    /// Whether the pair was proved equal, or why the prover's answer is untrue.
    fn judge(&self) -> Result<bool, String> {
        let ignored = self.types[0].values().without(self.domain).collect_vec();
        let both = |primary| {
            let on = |arguments: Vec<Int>| {
                (run(&self.original, &arguments), run(&self.fix, &arguments), arguments)
            };
            self.arguments(primary).map(on)
        };
        let verdict = prove(&self.original, &self.fix, 0, &ignored);
        let untrue = match &verdict {
            Ok(proof) => each(self.domain).flat_map(both).find(|(want, got, arguments)| {
                let point = Interval::point(arguments[0]);
                let hole = proof.excluded.iter().find(|hole| hole.inputs.contains(point));
                let is_excluded = hole.is_some();
                // Only with a wide input does the interpreter run longer than the prover.
                let may_outlast = self.original.values[0].width > 32;
                match want {
                    Ok(_)
                        if may_outlast
                            && hole.is_some_and(|hole| hole.fault == Fault::RunsLong) =>
                    {
                        false
                    }
                    Ok(_) => is_excluded || want != got,
                    Err(Fault::Panics) => !is_excluded && got.is_ok(),
                    Err(_) => false,
                }
            }),
            Err(Refutation::Differs(input) | Refutation::Faults(input, _)) => {
                let agree = both(*input).all(|(want, got, _)| want.is_ok() && want == got);
                both(*input).next().filter(|_| agree)
            }
            Err(_) => None,
        };
        match untrue {
            Some(sample) => Err(format!("{verdict:?}, but (original, fix, input) is {sample:?}")),
            None => Ok(verdict.is_ok()),
        }
    }
}

fn listing(function: &Function) -> String {
    let values = function.values.iter().enumerate();
    let values = values.map(|(id, value)| format!("  {id}: i{} {:?}", value.width, value.op));
    let blocks =
        function.blocks.iter().map(|it| format!("  {:?} {:?}", it.instructions, it.terminator));
    values.chain(blocks).join("\n")
}

/// Judges a pair for each seed. At least `share` must be proved, or the test would show little.
fn check(share: f64, alter: impl Fn(&mut Rng, &mut Pair)) {
    let (mut proved, mut faults) = (0, Vec::new());
    for seed in seeds(8000) {
        let rng = &mut Rng::with_seed(seed);
        let mut pair = Pair::new(rng);
        alter(rng, &mut pair);
        match pair.judge() {
            Ok(is_equal) => proved += u32::from(is_equal),
            Err(fault) => faults.push((seed, fault, pair)),
        }
    }
    let smallest = faults.iter().min_by_key(|fault| fault.2.original.values.len());
    if let Some((seed, fault, Pair { original, fix, domain, .. })) = smallest {
        let (count, original, fix) = (faults.len(), listing(original), listing(fix));
        panic!("{count} untrue answers; seed {seed} on {domain}: {fault}\n{original}\nfix:\n{fix}");
    }
    let least = share * seeds(8000).end as f64;
    assert!(f64::from(proved) >= least, "only {proved} pairs were proved equal");
}

#[test]
fn a_program_is_never_said_to_differ_from_itself() {
    check(0.6, |_, _| {});
}

#[test]
fn programs_one_change_apart() {
    check(0.2, |rng, pair| {
        pair.fix = mutant(rng, &pair.original);
        if rng.bool() {
            pair.narrow(rng);
        }
    });
}

#[test]
fn unrelated_programs_on_a_few_inputs() {
    check(0.05, |rng, pair| {
        pair.fix = program(rng, &pair.types);
        pair.narrow(rng);
    });
}

/// A guess that is right for one input is proved for its neighbours by bounds and normal forms.
#[test]
fn a_program_and_a_guess_at_it() {
    use BinaryOp::*;
    check(0.2, |rng, pair| {
        pair.narrow(rng);
        let slot = pair.types.len() - 1;
        let (source, shape) = (rng.usize(..=slot), pick(rng, &[Mul, Mul, LShr, AShr, SDiv, And]));
        let amount = rng.i8(0..3);
        let guess = |offset: u128| {
            let (mut builder, inputs) = Builder::probe(&pair.types);
            let shaped = builder.by(shape, inputs[source], amount);
            let resized = builder.resize(shaped, pair.types[slot]);
            let result = builder.by(Add, resized, offset);
            builder.finish(&[(slot, result)])
        };
        let first = pair.arguments(pair.domain.min).next().unwrap();
        let value = |function| run(function, &first).map_or(0, |results| results[0].1);
        pair.fix = guess(value(&pair.original).wrapping_sub(value(&guess(0))));
        if rng.bool() {
            std::mem::swap(&mut pair.original, &mut pair.fix);
        }
    });
}

#[test]
fn wide_programs_one_change_apart_around_a_power_of_two() {
    check(0.2, |rng, pair| {
        let ty = IntType { width: pick(rng, &[64, 128]), signed: rng.bool() };
        pair.types[0] = ty;
        pair.original = program(rng, &pair.types);
        pair.fix = mutant(rng, &pair.original);
        let any = rng.u32(..ty.width);
        let middle =
            ty.wrap(Int::ONE << pick(rng, &[any, ty.width - 1, ty.width])) - rng.i128(0..2);
        pair.domain = Interval::new(middle - 3, middle + 3).intersect(ty.values()).unwrap();
    });
}

//! What the matcher says of a loop must be what the loop does, and a near miss gets its reason.

use fastrand::Rng;
use itertools::iproduct;
use shiftlint_recurrence::ir::BinaryOp::*;
use shiftlint_recurrence::ir::Predicate::*;
use shiftlint_recurrence::ir::{Function, Op};
use shiftlint_recurrence::{
    Convention, Effect, Int, IntType, Interval, Outcome, Radix, Recurrence, Rejection, Shape,
    match_recurrence,
};

use crate::builder::{Builder, CountingLoop};
use crate::interpreter::{cut, run};
use crate::programs::{PREDICATES, program, types};
use crate::{each, seeds, signed, unsigned};

/// Checks the stairs, the excluded inputs and the counters for every value of the input.
fn verify(function: &Function, types: &[IntType], recurrence: &Recurrence, name: &str) {
    let (levels, ty) = (recurrence.levels, recurrence.input_type);
    for input in each(ty.values()) {
        let mut arguments = vec![Int::ONE; types.len()];
        arguments[recurrence.input] = input;
        let (actual, point) = (run(function, &arguments), Interval::point(input));
        let Some(stair) = recurrence.stairs.iter().find(|it| it.inputs.contains(point)) else {
            assert!(recurrence.excluded.iter().any(|it| it.inputs.contains(point)), "{name}");
            assert!(actual.is_err(), "{name}: {input} is excluded, but has a result");
            continue;
        };
        assert_eq!(stair.level, levels.level_of(levels.sign.size(input, ty.width)), "{name}");
        for (Effect { slot, outcome, .. }, (_, bits)) in
            recurrence.results.iter().zip(actual.unwrap_or_default())
        {
            let expected = match *outcome {
                Outcome::Unchanged => arguments[*slot],
                Outcome::Constant(value) => value,
                Outcome::Counter { of, amount, .. } => {
                    of.map_or(Int::ZERO, |of| arguments[of]) + amount.at(stair.level)
                }
                // Rounding and wrapping are the fix's business, and the prover's.
                Outcome::Divided(_)
                | Outcome::Multiplied(_)
                | Outcome::Smeared
                | Outcome::Stepwise => continue,
            };
            assert_eq!(cut(expected, types[*slot].width), bits, "{name}: slot {slot} for {input}");
        }
    }
}

#[test]
fn every_small_counting_loop_is_described_as_it_runs() {
    let steps = [(LShr, 1), (LShr, 2), (LShr, 3), (AShr, 2), (UDiv, 4), (SDiv, 4), (Shl, 1)];
    let bounds = [-1, 0, 1, 3, 4, 5, 16, 64];
    let loops = iproduct!([unsigned(8), signed(8)], steps, PREDICATES, bounds, [false, true]);
    let mut matched = 0;
    for (ty, step, predicate, bound, bottom_tested) in loops {
        let (types, test) = ([ty, unsigned(4)], (predicate, bound));
        let counting = CountingLoop { types, test, step, stride: 1 - bound % 3 * 2, bottom_tested };
        let function = counting.build(&[0, 1]);
        if let Ok(recurrence) = match_recurrence(&function) {
            verify(&function, &types, &recurrence, &format!("{counting:?}"));
            matched += 1;
        }
    }
    assert!(matched >= 300, "only {matched} loops were matched");
}

#[test]
fn random_programs_are_described_as_they_run() {
    let mut matched = 0;
    for seed in seeds(8000) {
        let rng = &mut Rng::with_seed(seed);
        let types = types(rng);
        let function = program(rng, &types);
        if let Ok(recurrence) = match_recurrence(&function) {
            verify(&function, &types, &recurrence, &format!("seed {seed}"));
            matched += 1;
        }
    }
    assert!(matched >= 10, "only {matched} programs were matched");
}

#[test]
fn a_varint_size_has_its_convention_threshold_and_step() {
    let varint = CountingLoop::digits(64, 7);
    let found = match_recurrence(&varint.build(&[1])).unwrap();
    assert_eq!((found.convention, found.max_trips()), (Convention::DoWhile, 10));
    assert_eq!(found.count().to_string(), "max(ceil(bits / 7), 1)");

    let prechecked = CountingLoop { test: (Uge, 128), bottom_tested: false, ..varint };
    let found = match_recurrence(&prechecked.build(&[1])).unwrap();
    assert_eq!((found.convention, found.threshold), (Convention::Prechecked, Some(Int::new(128))));
    assert_eq!((found.levels.radix, found.levels.step), (Radix::Two, 7));
}

#[test]
fn decimal_digits_are_matched_at_128_bits() {
    let decimal = CountingLoop { step: (UDiv, 10), ..CountingLoop::digits(128, 0) };
    let found = match_recurrence(&decimal.build(&[1])).unwrap();
    assert_eq!((found.levels.radix, found.max_trips()), (Radix::Ten, 39));
}

#[test]
fn near_misses_are_rejected_with_their_reason() {
    let hex = CountingLoop::digits(32, 4);
    let reason = |function: Function| match_recurrence(&function).unwrap_err();
    let stepping = |step| CountingLoop { step, ..hex }.build(&[1]);
    assert_eq!(reason(stepping((UDiv, 3))), Rejection::IrregularSteps);
    assert_eq!(reason(stepping((LShr, 16))), Rejection::TooFewRounds);
    assert_eq!(reason(stepping((Sub, 1))), Rejection::IrregularSteps);
    assert_eq!(reason(stepping((Shl, 4))), Rejection::NoStaircase);
    assert_eq!(reason(hex.build(&[0])), Rejection::NoCounter);
    let sums_digits = hex.build_with(&[1], |builder, carried| {
        let digit = builder.by(And, carried[0], 15);
        builder.binary(Add, carried[1], digit)
    });
    assert_eq!(reason(sums_digits), Rejection::UsesDigits);
    let stores = hex.build_with(&[1], |builder, carried| {
        builder.add(0, Op::Opaque { operands: vec![carried[0]], has_effect: true });
        builder.by(Add, carried[1], 1)
    });
    assert_eq!(reason(stores), Rejection::SideEffect);
    assert_eq!(reason(Function::default()), Rejection::Unreachable);
}

#[test]
fn the_exit_must_depend_on_exactly_one_input() {
    let reason = |bounded_by_input: bool| {
        let (mut builder, inputs) = Builder::probe(&[unsigned(32); 2]);
        let [start, bound] = match bounded_by_input {
            true => [inputs[0], inputs[1]],
            false => [1000, 0].map(|value| builder.constant(32, value)),
        };
        let ends = builder.repeat(
            &[start, inputs[1]],
            false,
            |builder, carried| builder.add(1, Op::Compare(Ugt, carried[0], bound)),
            |builder, carried| {
                vec![builder.by(LShr, carried[0], 4), builder.by(Add, carried[1], 1)]
            },
        );
        match_recurrence(&builder.finish(&[(1, ends[1])])).unwrap_err()
    };
    assert_eq!(reason(true), Rejection::SeveralInputs);
    assert_eq!(reason(false), Rejection::ConstantTripCount);
}

#[test]
fn a_ladder_needs_four_rungs_and_none_off() {
    let shape = |thresholds: &[u32]| {
        let (mut builder, inputs) = Builder::probe(&[unsigned(32); 2]);
        let mut size = builder.constant(32, 1);
        for (rung, &threshold) in (2..).zip(thresholds) {
            let reached = builder.test(Uge, inputs[0], threshold);
            let rung = builder.constant(32, rung);
            size = builder.add(32, Op::Select(reached, rung, size));
        }
        match_recurrence(&builder.finish(&[(1, size)])).map(|found| found.shape)
    };
    assert_eq!(shape(&[1 << 7, 1 << 14, 1 << 21, 1 << 28]), Ok(Shape::Ladder));
    assert_eq!(shape(&[1 << 7, 1 << 14, (1 << 21) + 1, 1 << 28]), Err(Rejection::IrregularSteps));
    assert_eq!(shape(&[1 << 8, 1 << 16]), Err(Rejection::TooFewRungs));
}

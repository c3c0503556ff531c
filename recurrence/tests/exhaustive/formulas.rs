//! Closed forms at full width: the right ones are proved, and the wrong ones refuted with an input.

use shiftlint_recurrence::ir::BinaryOp::*;
use shiftlint_recurrence::ir::{Flags, Function, Op, Predicate, ValueId};
use shiftlint_recurrence::{Excluded, Fault, Int, Interval, Refutation, prove};

use crate::builder::{Builder, CountingLoop};
use crate::interpreter::run;
use crate::{signed, unsigned};

/// `count += (bits(value | mask) * multiplier + bias) / divisor + extra`, in `int`.
#[derive(Clone, Copy)]
struct Formula {
    mask: u8,
    zero_is_poison: bool,
    multiplier: i32,
    bias: i32,
    divisor: i32,
    extra: i32,
}

impl Formula {
    fn ceiling(shift: i32) -> Self {
        let (multiplier, bias, divisor) = (1, shift - 1, shift);
        Self { mask: 1, zero_is_poison: true, multiplier, bias, divisor, extra: 0 }
    }

    fn trips(self, builder: &mut Builder, value: ValueId) -> ValueId {
        let width = builder.width(value);
        let (operand, zero_is_poison) = (builder.by(Or, value, self.mask), self.zero_is_poison);
        let zeros = builder.add(width, Op::LeadingZeros { operand, zero_is_poison });
        let (zeros, all) = (builder.resize(zeros, unsigned(32)), builder.constant(32, width));
        let steps =
            [(Mul, self.multiplier), (Add, self.bias), (UDiv, self.divisor), (Add, self.extra)];
        let bits = builder.binary(Sub, all, zeros);
        steps.into_iter().fold(bits, |value, (op, constant)| builder.by(op, value, constant))
    }

    fn build(self, original: CountingLoop) -> Function {
        let (mut builder, inputs) = Builder::probe(&original.types);
        let trips = self.trips(&mut builder, inputs[0]);
        let count = builder.binary(Add, inputs[1], trips);
        builder.finish(&[(1, count)])
    }

    /// The refutation, if any, once plain evaluation has confirmed its input.
    fn refute(self, width: u32, shift: i128) -> Option<Refutation> {
        let digits = CountingLoop::digits(width, shift);
        let (original, fix) = (digits.build(&[1]), self.build(digits));
        let refutation = prove(&original, &fix, 0, &[]).err()?;
        let (Refutation::Differs(input) | Refutation::Faults(input, _)) = refutation else {
            panic!("no input in {refutation:?}");
        };
        assert_ne!(run(&original, &[input, Int::ZERO]), run(&fix, &[input, Int::ZERO]));
        Some(refutation)
    }
}

#[test]
fn the_ceiling_is_proved_at_every_width_and_shift() {
    for width in [8, 16, 32, 64, 128] {
        for shift in 1..width.min(33) {
            let refutation = Formula::ceiling(shift as i32).refute(width, shift.into());
            assert_eq!(refutation, None, "{width} bits by {shift}");
        }
    }
}

#[test]
fn a_forgotten_clamp_fails_at_zero() {
    let formula = Formula { mask: 0, zero_is_poison: false, ..Formula::ceiling(7) };
    assert_eq!(formula.refute(64, 7), Some(Refutation::Differs(Int::ZERO)));
}

#[test]
fn counting_the_leading_zeros_of_zero_is_undefined() {
    let formula = Formula { mask: 0, ..Formula::ceiling(7) };
    assert_eq!(formula.refute(64, 7), Some(Refutation::Faults(Int::ZERO, Fault::Undefined)));
}

#[test]
fn one_bit_less_wraps_at_zero() {
    let clamped = Formula { bias: -1, extra: 1, ..Formula::ceiling(7) };
    assert_eq!(clamped.refute(64, 7), None);
    let bare = Formula { mask: 0, zero_is_poison: false, ..clamped };
    assert_eq!(bare.refute(64, 7), Some(Refutation::Differs(Int::ZERO)));
}

#[test]
fn reciprocals_that_serve_64_bits_fail_at_128() {
    let thirds = Formula { multiplier: 43, bias: 2 * 43, divisor: 128, ..Formula::ceiling(3) };
    assert_eq!(thirds.refute(64, 3), None);
    assert_eq!(thirds.refute(128, 3), Some(Refutation::Differs(Int::ONE << 125)));
    let sevenths = Formula { multiplier: 9, bias: 64, divisor: 64, ..Formula::ceiling(7) };
    assert_eq!(sevenths.refute(64, 7), None);
    assert_eq!(sevenths.refute(128, 7), Some(Refutation::Differs(Int::ONE << 70)));
}

#[test]
fn one_wrong_input_among_all_of_128_bits_is_found() {
    let (digits, needle) =
        (CountingLoop::digits(128, 7), Int::new(0x1234_5678_9abc_def0_1234_5678));
    let (mut builder, inputs) = Builder::probe(&digits.types);
    let trips = Formula::ceiling(7).trips(&mut builder, inputs[0]);
    let (right, is_needle) =
        (builder.binary(Add, inputs[1], trips), builder.test(Predicate::Eq, inputs[0], needle));
    let count = builder.add(32, Op::Select(is_needle, inputs[1], right));
    let verdict = prove(&digits.build(&[1]), &builder.finish(&[(1, count)]), 0, &[]);
    assert_eq!(verdict, Err(Refutation::Differs(needle)));
}

#[test]
fn a_leftover_value_must_be_written() {
    let digits = CountingLoop::digits(64, 7);
    let verdict = |clears: bool| {
        let (mut builder, inputs) = Builder::probe(&digits.types);
        let trips = Formula::ceiling(7).trips(&mut builder, inputs[0]);
        let count = builder.binary(Add, inputs[1], trips);
        let value = if clears { builder.constant(64, 0) } else { inputs[0] };
        prove(&digits.build(&[0, 1]), &builder.finish(&[(0, value), (1, count)]), 0, &[]).err()
    };
    assert_eq!(verdict(true), None);
    assert_eq!(verdict(false), Some(Refutation::Differs(Int::ONE)));
}

#[test]
fn a_fix_may_not_add_or_drop_an_overflow() {
    let digits = CountingLoop::digits(64, 7);
    type Addition = fn(&mut Builder, ValueId, ValueId) -> ValueId;
    let wrapping: Addition = |builder, left, right| builder.binary(Add, left, right);
    let checked: Addition = |builder, left, right| builder.checked(Add, false, left, right);
    let promised: Addition = |builder, left, right| {
        let flags = Flags { no_signed_wrap: true, ..Flags::default() };
        builder.add(32, Op::Binary(Add, flags, left, right))
    };
    let verdict = |in_loop: Addition, in_fix: Addition| {
        let original = digits.build_with(&[1], |builder, carried| {
            let one = builder.constant(32, 1);
            in_loop(builder, carried[1], one)
        });
        let (mut builder, inputs) = Builder::probe(&digits.types);
        let trips = Formula::ceiling(7).trips(&mut builder, inputs[0]);
        let count = in_fix(&mut builder, inputs[1], trips);
        prove(&original, &builder.finish(&[(1, count)]), 0, &[]).err()
    };
    for (in_loop, in_fix) in [(checked, checked), (promised, promised), (promised, wrapping)] {
        assert_eq!(verdict(in_loop, in_fix), None);
    }
    for (in_loop, in_fix) in [(wrapping, checked), (checked, wrapping), (wrapping, promised)] {
        assert_eq!(verdict(in_loop, in_fix), Some(Refutation::OverflowDiffers(Int::ZERO)));
    }
}

#[test]
fn a_proof_names_the_inputs_on_which_the_loop_never_ends() {
    let types = [signed(32), unsigned(32)];
    let digits = CountingLoop { types, step: (AShr, 4), ..CountingLoop::digits(32, 4) };
    let proof = prove(&digits.build(&[1]), &Formula::ceiling(4).build(digits), 0, &[]).unwrap();
    let negative = Excluded { inputs: Interval::new(i32::MIN, -1), fault: Fault::NeverEnds };
    assert_eq!(proof.excluded, [negative]);
}

//! Folds an exit test such as `(x >> 7) != 0` into `x > 127`.
//!
//! This gives [`crate::Recurrence::threshold`], which `explain` shows, and nothing else. The
//! matcher and the prover run either form alike, so no finding and no proof rests on a fold.

use crate::integer::{Int, IntType};
use crate::ir::{BinaryOp, Function, Op, Predicate, ValueId};

/// A right shift by a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shift {
    width: u32,
    amount: u32,
    /// `ashr` rather than `lshr`.
    arithmetic: bool,
    /// Only zero bits are shifted out.
    exact: bool,
}

/// The comparison of `x` that equals `(x >> amount) predicate constant`.
///
/// | Shift | Test | Becomes | If this fits the type |
/// |---|---|---|---|
/// | `lshr`, `ashr` | `< c` | `x < c << n` | `c << n` |
/// | `lshr`, `ashr` | `> c` | `x > ((c + 1) << n) - 1` | `(c + 1) << n`, and that less one |
/// | either, `exact` | `< c`, `> c` | `x < c << n`, `x > c << n` | `c << n` |
///
/// `lshr` goes with unsigned tests and `ashr` with signed ones. The other tests are the
/// inverses of these, and `!= 0` is an unsigned `> 0` after either shift.
fn fold(shift: Shift, predicate: Predicate, constant: u128) -> Option<(Predicate, u128)> {
    use Predicate::*;
    let Shift { width, amount, arithmetic, exact } = shift;
    if amount >= width {
        return None;
    }
    let reading = IntType { width, signed: arithmetic };
    let fits = |value: Int| (reading.wrap(value) == value).then_some(value);
    let scaled = |value: Int| fits(value << amount);
    let value = reading.wrap(constant.into());
    let bound = match (predicate, arithmetic) {
        (Ult, false) | (Slt, true) => scaled(value),
        (Ugt, false) | (Sgt, true) if exact => scaled(value),
        (Ugt, false) | (Sgt, true) => fits(scaled(value + 1)? - 1),
        (Ne, _) if constant == 0 => return fold(Shift { arithmetic: false, ..shift }, Ugt, 0),
        (Eq | Ule | Uge | Sle | Sge, _) => {
            let (inverse, bound) = fold(shift, predicate.inverse(), constant)?;
            return Some((inverse.inverse(), bound));
        }
        _ => None,
    }?;
    Some((predicate, IntType { width, signed: false }.wrap(bound).as_u128()))
}

/// The test as `value predicate constant`, with as many shifts of the value folded away as can be.
pub(super) fn folded_test(
    function: &Function,
    test: ValueId,
) -> Option<(ValueId, Predicate, u128)> {
    let Op::Compare(predicate, left, right) = function.values[test].op else { return None };
    let test = match function.constant(right) {
        Some(constant) => (left, predicate, constant),
        None => (right, predicate.swapped(), function.constant(left)?),
    };
    let folded = std::iter::successors(Some(test), |&(value, predicate, constant)| {
        let (operand, shift) = right_shift(function, value)?;
        let (predicate, bound) = fold(shift, predicate, constant)?;
        Some((operand, predicate, bound))
    });
    folded.last()
}

fn right_shift(function: &Function, value: ValueId) -> Option<(ValueId, Shift)> {
    let Op::Binary(op @ (BinaryOp::LShr | BinaryOp::AShr), flags, operand, amount) =
        function.values[value].op
    else {
        return None;
    };
    let shift = Shift {
        width: function.values[value].width,
        amount: function.constant(amount)?.try_into().ok()?,
        arithmetic: op == BinaryOp::AShr,
        exact: flags.exact,
    };
    Some((operand, shift))
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::ir::Flags;
    use crate::range::tests::{PREDICATES, evaluate, holds};

    fn shifts() -> impl Iterator<Item = Shift> + Clone {
        iproduct!(0..4, [false, true], [false, true]).map(|(amount, arithmetic, exact)| Shift {
            width: 4,
            amount,
            arithmetic,
            exact,
        })
    }

    /// The inputs for which `shift` is defined, with the answer of the test on each.
    fn answers(shift: Shift, predicate: Predicate, constant: u128) -> Vec<(u128, bool)> {
        let op = if shift.arithmetic { BinaryOp::AShr } else { BinaryOp::LShr };
        let shifted = |x| evaluate(op, x, shift.amount.into()).unwrap();
        let inputs = (0..16u128).filter(|x| !shift.exact || x.trailing_zeros() >= shift.amount);
        inputs.map(|x| (x, holds(predicate, shifted(x), constant))).collect()
    }

    #[test]
    fn every_fold_at_four_bits_is_equal() {
        for (shift, predicate, constant) in iproduct!(shifts(), PREDICATES, 0..16) {
            let Some((folded, bound)) = fold(shift, predicate, constant) else { continue };
            for (x, answer) in answers(shift, predicate, constant) {
                assert_eq!(holds(folded, x, bound), answer, "{shift:?} {predicate:?} {constant}");
            }
        }
    }

    #[test]
    fn a_precondition_fails_only_where_the_test_is_constant() {
        use Predicate::*;
        for (shift, constant) in iproduct!(shifts(), 0..16) {
            let ordered =
                if shift.arithmetic { [Slt, Sle, Sgt, Sge] } else { [Ult, Ule, Ugt, Uge] };
            let zero_tests = [Eq, Ne].into_iter().filter(|_| constant == 0);
            for predicate in ordered.into_iter().chain(zero_tests) {
                let answers = answers(shift, predicate, constant);
                let varies = answers.iter().any(|answer| answer.1 != answers[0].1);
                let folds = fold(shift, predicate, constant).is_some();
                assert!(folds || !varies, "{shift:?} {predicate:?} {constant}");
            }
        }
    }

    #[test]
    fn the_widest_types_fold() {
        let shift = Shift { width: 128, amount: 127, arithmetic: false, exact: false };
        assert_eq!(fold(shift, Predicate::Ne, 0), Some((Predicate::Ugt, u128::MAX >> 1)));
        assert_eq!(fold(shift, Predicate::Ugt, u128::MAX), None);
        assert_eq!(fold(Shift { amount: 128, ..shift }, Predicate::Ne, 0), None);
    }

    #[test]
    fn a_constant_on_the_left_and_two_shifts_fold() {
        let mut function = Function::default();
        let x = function.push(32, Op::UNKNOWN);
        let two = function.push(32, Op::Constant(2));
        let once = function.push(32, Op::Binary(BinaryOp::LShr, Flags::default(), x, two));
        let twice = function.push(32, Op::Binary(BinaryOp::LShr, Flags::default(), once, two));
        let test = function.push(1, Op::Compare(Predicate::Ult, two, twice));
        assert_eq!(folded_test(&function, test), Some((x, Predicate::Ugt, 47)));
    }
}

//! The meaning of each integer instruction. A value of `width` bits is any term with those low bits.

use super::bounds::magnitude_bits;
use super::term::{Atom, Term};
use super::{Algebra, Stop};
use crate::curve::Curve;
use crate::integer::{Int, IntType, Interval, bit_width};
use crate::ir::{BinaryOp, Predicate};
use crate::recurrence::Fault;

fn unsigned(width: u32) -> IntType {
    IntType { width, signed: false }
}

impl Algebra {
    /// `None` is poison.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &Term,
        right: &Term,
        width: u32,
    ) -> Result<Option<Term>, Stop> {
        use BinaryOp::*;
        let ty = IntType { width, signed: matches!(op, AShr | SDiv | SRem) };
        Ok(Some(match op {
            Add | Sub => {
                let sum = if op == Add {
                    left.clone() + right.clone()
                } else {
                    left.clone() - right.clone()
                };
                // `t += t` would soon outgrow an `Int`.
                if sum.widest_number() > 160 { self.low_bits(&sum, width) } else { sum }
            }
            Mul => {
                let product = self.product(left.clone(), right.clone())?;
                self.low_bits(&product, width)
            }
            Shl | LShr | AShr => {
                let Some(power) = self.power_of_two(right, width)? else { return Ok(None) };
                if op == Shl {
                    self.low_bits(&(left.clone() * power), width)
                } else {
                    let left = self.read(left, ty);
                    self.quotient(left, power)
                }
            }
            UDiv | SDiv | URem | SRem => self.divide(matches!(op, URem | SRem), left, right, ty)?,
            And | Or | Xor => self.bitwise(op, left, right, width),
        }))
    }

    fn product(&mut self, left: Term, right: Term) -> Result<Term, Stop> {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => Ok(right * factor),
            (_, Some(factor)) => Ok(left * factor),
            _ => {
                self.settle_decisions(&left)?;
                self.settle_decisions(&right)?;
                Ok(self.unknown(vec![left, right]))
            }
        }
    }

    /// Two to the power of a shift amount, unless that shifts by the width or more.
    fn power_of_two(&mut self, amount: &Term, width: u32) -> Result<Option<Int>, Stop> {
        let amount = self.read(amount, unsigned(width));
        if self.bounds(&amount).min >= Int::from(width) {
            return Ok(None);
        }
        Ok(Some(Int::ONE << self.settle(&amount)?.as_u32()))
    }

    fn divide(
        &mut self,
        remainder: bool,
        left: &Term,
        right: &Term,
        ty: IntType,
    ) -> Result<Term, Stop> {
        let (left, right) = (self.read(left, ty), self.read(right, ty));
        let divisor = self.settle(&right)?;
        let overflows = divisor == -1 && {
            let is_smallest = self.intern(Atom::IsZero(left.clone() + -ty.values().min));
            self.settle(&is_smallest)? == 1
        };
        if divisor == 0 || overflows {
            return Err(Stop::Fault(Fault::Undefined));
        }
        let is_negative = self.intern(Atom::IsNegative(left.clone()));
        let sign = Int::ONE - 2 * self.settle(&is_negative)?;
        Ok(if remainder {
            self.wrap(left * sign, Interval::new(0, divisor.abs() - 1)) * sign
        } else {
            self.quotient(left * sign, divisor.abs()) * (sign * divisor.signum())
        })
    }

    fn bitwise(&mut self, op: BinaryOp, left: &Term, right: &Term, width: u32) -> Term {
        let (left, right) = if left.parts.is_empty() { (right, left) } else { (left, right) };
        let (value, other) = (self.read(left, unsigned(width)), self.read(right, unsigned(width)));
        let ones = unsigned(width).values().max;
        match (op, other.as_constant()) {
            (BinaryOp::And, Some(Int::ZERO)) => other,
            (_, Some(Int::ZERO)) => value,
            (BinaryOp::Or, Some(mask)) if mask == ones => other,
            (BinaryOp::Xor, Some(mask)) if mask == ones => other - value,
            (BinaryOp::And, Some(mask))
                if bit_width(mask) == mask.count_ones() + mask.trailing_zeros() =>
            {
                let lowest_bit = Int::ONE << mask.trailing_zeros();
                let field = self.quotient(value, lowest_bit);
                self.read(&field, unsigned(mask.count_ones())) * lowest_bit
            }
            _ => self.intern(Atom::Bitwise(op, value, other)),
        }
    }

    /// The result of `Add`, `Sub`, `Mul` or `Shl` on two values of `ty`, before it is cut to that.
    pub(super) fn exact(
        &mut self,
        op: BinaryOp,
        left: Term,
        right: Term,
        ty: IntType,
    ) -> Result<Term, Stop> {
        let right = match op {
            BinaryOp::Shl => {
                Term::constant(self.power_of_two(&right, ty.width)?.unwrap_or_default())
            }
            _ => right,
        };
        let bits = |term: &Term| term.widest_number().max(magnitude_bits(self.bounds(term)));
        Ok(match op {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            _ if bits(&left) + bits(&right) > 240 => self.unknown(vec![left, right]),
            _ => self.product(left, right)?,
        })
    }

    pub(super) fn is_outside(&mut self, exact: &Term, ty: IntType) -> Term {
        let Interval { min, max } = ty.values();
        self.intern(Atom::IsNegative(exact.clone() + -min))
            + self.intern(Atom::IsNegative(Term::constant(max) - exact.clone()))
    }

    pub(super) fn compare(
        &mut self,
        predicate: Predicate,
        left: &Term,
        right: &Term,
        width: u32,
    ) -> Term {
        use Predicate::*;
        let holds = if matches!(predicate, Eq | Ne) {
            let difference = self.read(&(left.clone() - right.clone()), unsigned(width));
            self.intern(Atom::IsZero(difference))
        } else {
            let ty = IntType { width, signed: matches!(predicate, Slt | Sle | Sgt | Sge) };
            let (left, right) = (self.read(left, ty), self.read(right, ty));
            let swapped = matches!(predicate, Ugt | Ule | Sgt | Sle);
            self.intern(Atom::IsNegative(if swapped { right - left } else { left - right }))
        };
        if matches!(predicate, Ne | Uge | Ule | Sge | Sle) {
            Term::constant(1) - holds
        } else {
            holds
        }
    }

    /// `condition` is 0 or 1.
    pub(super) fn select(
        &mut self,
        condition: Term,
        then: Term,
        otherwise: Term,
        width: u32,
    ) -> Term {
        match (then.clone() - otherwise.clone()).as_constant() {
            Some(gap) if width > 0 => {
                otherwise + condition * IntType { width, signed: true }.wrap(gap)
            }
            _ => self.intern(Atom::Select(condition, then, otherwise)),
        }
    }

    /// `None` is poison.
    pub(super) fn curve(&mut self, curve: &Curve, operand: Term) -> Result<Option<Term>, Stop> {
        let height = self.intern(Atom::Curve(operand, curve.clone()));
        Ok(curve.result_of(self.settle(&height)?).map(Term::constant))
    }

    /// `operand` is not negative.
    pub(super) fn bit_width(&mut self, operand: Term) -> Term {
        self.intern(Atom::BitWidth(operand))
    }
}

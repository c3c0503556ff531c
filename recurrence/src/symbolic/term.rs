//! Exact integers as linear combinations of atoms.

use std::ops::{Add, Mul, Sub};

use itertools::{EitherOrBoth, Itertools};
use smallvec::SmallVec;

use crate::curve::Curve;
use crate::integer::{Int, Interval, bit_width};
use crate::ir::BinaryOp;

/// An index into the `Algebra`. An input's is its slot.
pub(crate) type AtomId = usize;

/// `constant + Σ coefficient · atom`, sorted by atom, with no zero coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub constant: Int,
    pub parts: SmallVec<[(AtomId, Int); 1]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Input(usize),
    /// Rounded down; the divisor is above one.
    Quotient(Term, Int),
    /// Moved into the interval by a multiple of its size.
    Wrapped(Term, Interval),
    IsNegative(Term),
    IsZero(Term),
    BitWidth(Term),
    Select(Term, Term, Term),
    /// `And`, `Or` or `Xor` of values that are not negative.
    Bitwise(BinaryOp, Term, Term),
    /// The curve's height.
    Curve(Term, Curve),
    /// Some function of these, equal to nothing else. The number tells such atoms apart.
    Unknown(usize, Vec<Term>),
}

impl Term {
    pub fn constant(constant: impl Into<Int>) -> Self {
        Self { constant: constant.into(), parts: SmallVec::new() }
    }

    pub fn atom(atom: AtomId) -> Self {
        Self { constant: Int::ZERO, parts: [(atom, Int::ONE)].into() }
    }

    /// The bits of its largest coefficient, or of its constant.
    pub fn widest_number(&self) -> u32 {
        let numbers = self.parts.iter().map(|part| part.1).chain([self.constant]);
        numbers.map(|number| bit_width(number.abs())).max().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<Int> {
        self.parts.is_empty().then_some(self.constant)
    }
}

impl Atom {
    pub fn operands(&self) -> SmallVec<[&Term; 3]> {
        match self {
            Self::Input(_) => SmallVec::new(),
            Self::Quotient(term, _)
            | Self::Wrapped(term, _)
            | Self::IsNegative(term)
            | Self::IsZero(term)
            | Self::Curve(term, _)
            | Self::BitWidth(term) => [term].into_iter().collect(),
            Self::Select(condition, then, otherwise) => [condition, then, otherwise].into(),
            Self::Bitwise(_, left, right) => [left, right].into_iter().collect(),
            Self::Unknown(_, operands) => operands.iter().collect(),
        }
    }

    /// Whether it takes few values, so that splitting the input soon makes it a constant.
    pub fn is_decision(&self) -> bool {
        matches!(self, Self::IsNegative(_) | Self::IsZero(_) | Self::BitWidth(_))
    }
}

impl Add for Term {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if other.parts.is_empty() {
            return self + other.constant;
        }
        let parts = self
            .parts
            .into_iter()
            .merge_join_by(other.parts, |left, right| left.0.cmp(&right.0))
            .map(|pair: EitherOrBoth<_>| pair.reduce(|left, right| (left.0, left.1 + right.1)))
            .filter(|part| part.1 != 0)
            .collect();
        Self { constant: self.constant + other.constant, parts }
    }
}

impl Add<Int> for Term {
    type Output = Self;

    fn add(mut self, constant: Int) -> Self {
        self.constant += constant;
        self
    }
}

impl Sub for Term {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * Int::MINUS_ONE
    }
}

/// Wraps at 256 bits, which keeps the low 128 right. Exact uses must check the magnitudes first.
impl Mul<Int> for Term {
    type Output = Self;

    fn mul(mut self, factor: Int) -> Self {
        self.constant = self.constant.wrapping_mul(factor);
        self.parts.iter_mut().for_each(|part| part.1 = part.1.wrapping_mul(factor));
        self.parts.retain(|part| part.1 != 0);
        self
    }
}

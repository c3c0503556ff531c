//! Loops and ladders, each with a closed form that is right unless two of its places overlap.

use shiftlint_recurrence::ir::BinaryOp::*;
use shiftlint_recurrence::ir::Predicate::*;

use super::syntax::Expression::{Constant, Read, SignedSum};
use super::syntax::Statement::{Assign, If, Loop, Return};
use super::syntax::{Condition, Expression, Place, Statement, VARIABLES};

/// Only fixes use it.
const TRIPS: Place = Place::Variable(VARIABLES - 1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// `while (value != 0)`
    While,
    /// The same, with a fix that tests for zero.
    WhileWithTest,
    /// The same, with a fix that is right only if the value is not zero.
    WhileUnguarded,
    /// The same with an arithmetic shift, which never ends for a negative value.
    WhileSigned,
    /// `do … while (value != 0)`
    DoWhile,
    /// `while (value >= radix)`, which leaves the first digit.
    UntilLastDigit,
    /// `if (value < radix) return 1; …`, to the last digit.
    Ladder,
    /// The same, but the largest values fall through.
    OpenLadder,
}

#[derive(Clone, Copy, Debug)]
pub struct Counting {
    pub shape: Shape,
    pub value: Place,
    pub count: Place,
    pub shift: i32,
    pub is_count_signed: bool,
    /// What each round also sets to one.
    pub flag: Option<Place>,
}

impl Counting {
    pub fn new(shape: Shape, value: Place, count: Place) -> Self {
        Self { shape, value, count, shift: 1, is_count_signed: false, flag: None }
    }

    pub fn original(self, width: u32) -> Vec<Statement> {
        let test = |predicate, bound| Condition(Read(self.value), predicate, bound);
        let goes_on = match self.shape {
            Shape::Ladder | Shape::OpenLadder => {
                let rungs = 1..=self.rungs(width);
                let last = (self.shape == Shape::Ladder).then(|| Return(Constant(rungs.end() + 1)));
                let rung =
                    |n| If(test(Ult, 1 << (n * self.shift)), vec![Return(Constant(n))], vec![]);
                return rungs.map(rung).chain(last).collect();
            }
            Shape::UntilLastDigit => test(Uge, 1 << self.shift),
            _ => test(Ne, 0),
        };
        let shift = if self.shape == Shape::WhileSigned { AShr } else { LShr };
        let shrink = Assign(self.value, Read(self.value).by(shift, self.shift));
        let body = [shrink, self.add(Constant(1))].into_iter().chain(self.set_flag()).collect();
        vec![Loop { goes_on, bottom_tested: self.shape == Shape::DoWhile, body }]
    }

    pub fn fix(self, width: u32) -> Vec<Statement> {
        let value = || Read(self.value);
        let ceiling = |bits: Expression| bits.by(Add, self.shift - 1).by(UDiv, self.shift);
        let digits = ceiling(value().by(Or, 1).bit_width(true));
        let trips = match self.shape {
            Shape::Ladder => return vec![Return(digits)],
            Shape::OpenLadder => {
                let is_small = Condition(value(), Ult, 1 << (self.rungs(width) * self.shift));
                return vec![If(is_small, vec![Return(digits)], vec![])];
            }
            Shape::While | Shape::WhileSigned => ceiling(value().bit_width(false)),
            Shape::WhileWithTest | Shape::WhileUnguarded => ceiling(value().bit_width(true)),
            Shape::DoWhile => digits,
            Shape::UntilLastDigit => digits.by(Sub, 1),
        };
        let rest = match self.shape {
            Shape::UntilLastDigit => value().with(LShr, Read(TRIPS).by(Mul, self.shift)),
            _ => Constant(0),
        };
        let mut fix = vec![Assign(TRIPS, trips), self.add(Read(TRIPS)), Assign(self.value, rest)];
        fix.extend(self.set_flag().map(|set| If(Condition(Read(TRIPS), Ne, 0), vec![set], vec![])));
        match self.shape {
            Shape::WhileWithTest => vec![If(Condition(value(), Ne, 0), fix, vec![])],
            _ => fix,
        }
    }

    fn rungs(self, width: u32) -> i32 {
        (width as i32 - 1) / self.shift
    }

    fn add(self, amount: Expression) -> Statement {
        let count = Read(self.count);
        match self.is_count_signed {
            true => Assign(self.count, SignedSum(count.into(), amount.into())),
            false => Assign(self.count, count.with(Add, amount)),
        }
    }

    fn set_flag(self) -> Option<Statement> {
        self.flag.map(|flag| Assign(flag, Constant(1)))
    }
}

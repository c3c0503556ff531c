//! Reasons backwards: from what is known of a result to one of the values that it comes from.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Fact, Place, Search};
use crate::integer::{Int, IntType, Interval};
use crate::ir::{BinaryOp, BlockId, Cast, Op, Predicate, ValueId};
use crate::range::Ranges;

/// How many instructions may stand between a value and a condition on it.
const DISTANCE: usize = 12;

/// The value to solve for.
pub(super) struct Unknown {
    value: ValueId,
    /// The value itself, and the integers computed from it.
    results: HashSet<ValueId>,
}

impl Unknown {
    pub(super) fn decides(&self, result: ValueId) -> bool {
        self.results.contains(&result)
    }
}

impl Search<'_> {
    pub(super) fn unknown(&mut self, value: ValueId) -> Unknown {
        let (mut results, mut newest) = (HashSet::from([value]), vec![value]);
        for _ in 0..DISTANCE {
            let users = newest.iter().flat_map(|&result| &self.users[result]).copied();
            let computed = users.filter(|&user| {
                let op = &self.function.values[user].op;
                matches!(op, Op::Binary(..) | Op::Compare(..) | Op::Cast(..) | Op::Select(..))
                    && self.is_integer(user)
            });
            newest = computed.filter(|&user| results.insert(user)).collect();
        }
        self.fuel = self.fuel.saturating_sub(results.len() as u32);
        Unknown { value, results }
    }

    /// The ranges of `unknown`, given a `fact` that holds in `block`.
    pub(super) fn implied(&mut self, unknown: &Unknown, fact: Fact, block: BlockId) -> Ranges {
        let ((subject, allowed), full) = (fact, self.full(unknown.value));
        if subject == unknown.value {
            return allowed;
        }
        let is_excluded = |bits| !allowed.contains(bits);
        if allowed.is_empty() || self.function.constant(subject).is_some_and(is_excluded) {
            return Ranges::empty(full.width());
        }
        if !unknown.decides(subject) || allowed == self.full(subject) {
            return full;
        }
        let ranges = self.step(|search| {
            let mut ranges = Ranges::empty(full.width());
            for case in search.cases(unknown, fact, block) {
                let implied = case.into_iter().map(|fact| search.implied(unknown, fact, block));
                ranges = ranges.union(implied.fold(full, Ranges::intersect));
            }
            ranges
        });
        ranges.unwrap_or(full)
    }

    /// The ways in which a fact can come about, each as facts on the subject's operands.
    fn cases(&mut self, unknown: &Unknown, fact: Fact, block: BlockId) -> Vec<Vec<Fact>> {
        let ((subject, allowed), place) = (fact, Place { block, facts: Vec::new() });
        let function = self.function;
        let truth = |truth: bool| Ranges::constant(1, truth.into());
        // Facts on the operands that lead to `unknown`, each given the ranges of the other one.
        let mut solve = |left, right, solve: &dyn Fn(Ranges, bool) -> Ranges| {
            let sides = [(left, right, true), (right, left, false)].into_iter();
            let facts = sides.filter(|side| unknown.decides(side.0));
            vec![
                facts
                    .map(|(own, other, first)| (own, solve(self.at(other, &place), first)))
                    .collect_vec(),
            ]
        };
        match function.values[subject].op {
            Op::Select(condition, then, otherwise) => vec![
                vec![(condition, truth(true)), (then, allowed)],
                vec![(condition, truth(false)), (otherwise, allowed)],
            ],
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), _, left, right)
                if allowed == truth(op == BinaryOp::Or) =>
            {
                vec![vec![(left, allowed)], vec![(right, allowed)]]
            }
            Op::Binary(op, _, left, right) => {
                solve(left, right, &|other, first| operand_of(op, allowed, other, first))
            }
            Op::Compare(predicate, left, right) => {
                let holds = if allowed == truth(true) { predicate } else { predicate.inverse() };
                solve(left, right, &|other, first| {
                    Ranges::satisfying(if first { holds } else { holds.swapped() }, other)
                })
            }
            Op::Cast(cast, operand) => {
                solve(operand, operand, &|own, _| operand_of_cast(cast, allowed, own))
            }
            _ => vec![Vec::new()],
        }
    }
}

/// The ranges of the `first` or second operand of `op`, given its `result` and the `other` one.
fn operand_of(op: BinaryOp, result: Ranges, other: Ranges, first: bool) -> Ranges {
    use BinaryOp::*;
    let width = result.width();
    match (op, other.single().filter(|_| first)) {
        (Add, _) => result.binary(Sub, other),
        (Sub, _) if first => result.binary(Add, other),
        (Sub, _) => other.binary(Sub, result),
        (Xor, _) => result.binary(Xor, other),
        (Or, _) => Ranges::satisfying(Predicate::Ule, result),
        (And, _) => {
            let hidden_bits = other.binary(Xor, Ranges::between(width, -1, -1));
            let at_most = Ranges::satisfying(Predicate::Ule, result.binary(Or, hidden_bits));
            at_most.intersect(Ranges::satisfying(Predicate::Uge, result))
        }
        (LShr | AShr, Some(amount)) if amount < u128::from(width) => {
            dividends(result, Int::ONE << amount as u32, op == AShr)
        }
        (UDiv, Some(divisor @ 1..)) => dividends(result, divisor.into(), false),
        _ => Ranges::full(width),
    }
}

/// The values that give one of the `quotients` when divided and rounded down.
fn dividends(quotients: Ranges, divisor: Int, signed: bool) -> Ranges {
    let width = quotients.width();
    let all = IntType { width, signed }.values();
    let possible = Interval::new(all.min.div_euclid(divisor), all.max / divisor);
    let dividends = quotients.intervals(signed).into_iter().filter_map(|quotients| {
        let Interval { min, max } = quotients.intersect(possible)?;
        Interval::new(min * divisor, (max + 1) * divisor - 1).intersect(all)
    });
    Ranges::covering(width, dividends)
}

/// The ranges of the operand of a cast, given its `result` and what is `known` of it already.
fn operand_of_cast(cast: Cast, result: Ranges, known: Ranges) -> Ranges {
    let width = known.width();
    if cast != Cast::Truncate {
        let reachable = Ranges::full(width).cast(cast, result.width());
        return result.intersect(reachable).cast(Cast::Truncate, width);
    }
    // A truncation can be undone only if it has lost nothing.
    let loses_nothing =
        |&undo: &Cast| Ranges::full(result.width()).cast(undo, width).includes(known);
    match [Cast::ZeroExtend, Cast::SignExtend].into_iter().find(loses_nothing) {
        Some(undo) => result.cast(undo, width),
        None => Ranges::excluding(width, (!result.contains(0)).then_some(0)),
    }
}

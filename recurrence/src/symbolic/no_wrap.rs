//! What `nsw` and `nuw` flags require of the inputs that stay symbolic.
//!
//! In `count + 1` with `nsw`, the executor cannot tell whether the sum overflows. It notes the
//! fact "this sum fits its type" and goes on. The prover then requires that the fix relies on no
//! fact that the loop does not.

use std::iter::successors;

use super::Term;
use crate::integer::IntType;
use crate::ir::ValueId;

/// An exact result, which is poison unless it fits the type.
type Fact = (Term, IntType);
/// An index into `NoWrapFacts::facts`.
type FactId = usize;

pub(crate) struct NoWrapFacts {
    /// Linked lists: each fact points to the latest one that its operands depend on.
    facts: Vec<(Fact, Option<FactId>)>,
    /// By value, the latest fact without which it is poison.
    latest: Vec<Option<FactId>>,
    /// The same for the results.
    of_results: Vec<FactId>,
}

impl NoWrapFacts {
    pub fn new(values: usize) -> Self {
        Self { facts: Vec::new(), latest: vec![None; values], of_results: Vec::new() }
    }

    pub fn latest_of(&self, id: ValueId) -> Option<FactId> {
        self.latest[id]
    }

    pub fn depend_on(&mut self, id: ValueId, fact: Option<FactId>) {
        self.latest[id] = fact;
    }

    pub fn add(&mut self, id: ValueId, fact: Fact) {
        self.facts.push((fact, self.latest[id]));
        self.latest[id] = Some(self.facts.len() - 1);
    }

    pub fn mark_result(&mut self, id: ValueId) {
        self.of_results.extend(self.latest[id]);
    }

    /// The facts that hold unless `id` is poison, latest first.
    pub fn of(&self, id: ValueId) -> impl Iterator<Item = &Fact> {
        self.chain(self.latest[id])
    }

    fn chain(&self, latest: Option<FactId>) -> impl Iterator<Item = &Fact> {
        successors(latest, |&index| self.facts[index].1).map(|index| &self.facts[index].0)
    }

    /// Whether these hold wherever the results of `original` are no poison. Its other facts do not
    /// count: the optimiser may have hoisted an addition that the source would not have run.
    pub fn follow_from(&self, original: &Self) -> bool {
        let given = || original.of_results.iter().flat_map(|&it| original.chain(Some(it)));
        self.facts.iter().all(|(fact, _)| given().any(|known| known == fact))
    }
}

//! The `nsw` and `nuw` promises that the other inputs decide, and the values that rest on them.

use std::iter::successors;

use super::Term;
use crate::integer::IntType;
use crate::ir::ValueId;

/// An exact result, which is poison unless it fits the type.
pub(crate) type Promise = (Term, IntType);

#[derive(Default)]
pub(crate) struct Promises {
    /// Each with the one that its operand rested on.
    made: Vec<(Promise, Option<usize>)>,
    /// By value, the last promise whose breach makes it poison.
    last: Vec<Option<usize>>,
    /// The same for the results.
    behind_results: Vec<usize>,
}

impl Promises {
    pub fn new(values: usize) -> Self {
        Self { last: vec![None; values], ..Self::default() }
    }

    pub fn last_behind(&self, id: ValueId) -> Option<usize> {
        self.last[id]
    }

    pub fn rest_on(&mut self, id: ValueId, promise: Option<usize>) {
        self.last[id] = promise;
    }

    pub fn make(&mut self, id: ValueId, promise: Promise) {
        self.made.push((promise, self.last[id]));
        self.last[id] = Some(self.made.len() - 1);
    }

    pub fn mark_result(&mut self, id: ValueId) {
        self.behind_results.extend(self.last[id]);
    }

    /// The promises that hold unless `id` is poison, latest first.
    pub fn behind(&self, id: ValueId) -> impl Iterator<Item = &Promise> {
        self.chain(self.last[id])
    }

    fn chain(&self, last: Option<usize>) -> impl Iterator<Item = &Promise> {
        successors(last, |&index| self.made[index].1).map(|index| &self.made[index].0)
    }

    /// Whether these hold wherever the run that made `original` has its results. A promise that
    /// reaches no result does not count: the optimiser may have moved an addition that the source
    /// would not have run.
    pub fn follow_from(&self, original: &Self) -> bool {
        self.made.iter().all(|(promise, _)| {
            let lasts = original.behind_results.iter();
            lasts.flat_map(|&last| original.chain(Some(last))).any(|kept| kept == promise)
        })
    }
}

//! What the code that dominates a block says of a value.
//!
//! A value's ranges are those of its definition, worked out from its operands, narrowed by the
//! branches that lead to the block. Wherever the search is cut short, the answer is "anything".

mod conditions;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::integer::{Int, IntType, Interval};
use crate::ir::{BlockId, Function, Op, Terminator, ValueId};
use crate::range::Ranges;

/// How many instructions deep a question is followed.
const DEPTH: u32 = 48;
/// How many instructions and edges are looked at in all.
const FUEL: u32 = 200_000;
/// An instruction takes about as long as this many edges.
const INSTRUCTION_FUEL: u32 = 40;

/// Ranges that hold the integer `value` whenever `block` runs. They are empty if it never does.
pub fn start_range(function: &Function, value: ValueId, block: BlockId) -> Ranges {
    Search::new(function).at(value, &Place { block, facts: Vec::new() })
}

/// A value and the ranges that it is known to be in, such as a condition that is true.
type Fact = (ValueId, Ranges);

/// A block, and what else is known on one of its edges or in one arm of a select.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    block: BlockId,
    facts: Vec<Fact>,
}

struct Search<'a> {
    function: &'a Function,
    users: Vec<Vec<ValueId>>,
    homes: Vec<Option<BlockId>>,
    known: Known,
    /// For each phi in progress: what is assumed of its earlier rounds, and whether that was used.
    assumed: HashMap<ValueId, (Ranges, bool)>,
    /// The values whose guards are in progress: `a < b` leads from `a` to `b` and back.
    guarding: HashSet<ValueId>,
    depth: u32,
    fuel: u32,
}

/// Answers so far. They may rest on what is assumed.
#[derive(Default)]
struct Known {
    at: HashMap<(ValueId, Place), Ranges>,
    phis: HashMap<ValueId, Ranges>,
    /// By block; `None` says nothing.
    guards: HashMap<ValueId, Option<Rc<[Ranges]>>>,
}

impl<'a> Search<'a> {
    fn new(function: &'a Function) -> Self {
        let mut users = vec![Vec::new(); function.values.len()];
        for (user, value) in function.values.iter().enumerate() {
            value.op.operands().into_iter().for_each(|operand| users[operand].push(user));
        }
        let (known, assumed, guarding) = Default::default();
        Self {
            function,
            users,
            homes: function.homes(),
            known,
            assumed,
            guarding,
            depth: 0,
            fuel: FUEL,
        }
    }

    fn full(&self, value: ValueId) -> Ranges {
        Ranges::full(self.function.values[value].width)
    }

    /// Runs one step of the search, unless it has gone too deep or on for too long.
    fn step(&mut self, step: impl FnOnce(&mut Self) -> Ranges) -> Option<Ranges> {
        (self.depth < DEPTH).then_some(())?;
        self.fuel = self.fuel.checked_sub(INSTRUCTION_FUEL)?;
        self.depth += 1;
        let ranges = step(self);
        self.depth -= 1;
        Some(ranges)
    }

    fn at(&mut self, value: ValueId, place: &Place) -> Ranges {
        let full = self.full(value);
        match self.function.values[value].op {
            Op::Constant(bits) => return Ranges::constant(full.width(), bits),
            // Each use may see another value, so no test says anything of it.
            Op::Undefined => return full,
            // An induction without the loop's own guard would fail, and be remembered.
            Op::Phi(_) if self.guarding.contains(&value) => return full,
            _ => {}
        }
        let key = (value, place.clone());
        if let Some(&known) = self.known.at.get(&key) {
            return known;
        }
        let ranges = self.step(|search| {
            let mut ranges = search.guards(value).map_or(full, |guards| guards[place.block]);
            if !place.facts.is_empty() {
                let unknown = search.unknown(value);
                for &fact in &place.facts {
                    ranges = ranges.intersect(search.implied(&unknown, fact, place.block));
                }
            }
            ranges.intersect(search.by_definition(value, place))
        });
        ranges.inspect(|&ranges| _ = self.known.at.insert(key, ranges)).unwrap_or(full)
    }

    /// Operands are read at `place` too: in SSA form they cannot have changed since.
    fn by_definition(&mut self, value: ValueId, place: &Place) -> Ranges {
        let (function, full) = (self.function, self.full(value));
        match function.values[value].op {
            Op::Binary(op, _, left, right) => {
                self.at(left, place).binary(op, self.at(right, place))
            }
            Op::Compare(predicate, left, right) if self.is_integer(left) => {
                self.at(left, place).compare(predicate, self.at(right, place))
            }
            Op::Cast(cast, operand) if self.is_integer(operand) => {
                self.at(operand, place).cast(cast, full.width())
            }
            Op::Select(condition, then, otherwise) => {
                let mut arm = |value, truth| {
                    if !self.at(condition, place).contains(truth) {
                        return Ranges::empty(full.width());
                    }
                    let mut place = place.clone();
                    place.facts.push((condition, Ranges::constant(1, truth)));
                    self.at(value, &place)
                };
                arm(then, 1).union(arm(otherwise, 0))
            }
            Op::Phi(ref incoming) => self.phi(value, incoming),
            Op::LeadingZeros { operand, .. } => self.at(operand, place).leading_zeros(),
            _ => full,
        }
    }

    fn is_integer(&self, value: ValueId) -> bool {
        self.function.values[value].width > 0
    }

    /// Where a phi depends on itself, tries to show by induction that it is never negative.
    fn phi(&mut self, phi: ValueId, incoming: &[(BlockId, ValueId)]) -> Ranges {
        if let Some((assumed, used)) = self.assumed.get_mut(&phi) {
            *used = true;
            return *assumed;
        }
        if let Some(&known) = self.known.phis.get(&phi) {
            return known;
        }
        let full = self.full(phi);
        let largest = IntType { width: full.width(), signed: true }.values().max;
        let not_negative = Ranges::between(full.width(), 0, largest);
        let (mut ranges, used) = self.merge_assuming(phi, incoming, not_negative);
        if used && !not_negative.includes(ranges) {
            self.known = Known::default();
            ranges = self.merge_assuming(phi, incoming, full).0;
        }
        self.known.phis.insert(phi, ranges);
        ranges
    }

    /// The union of the incoming values, and whether it rests on what is `assumed` of the phi.
    fn merge_assuming(
        &mut self,
        phi: ValueId,
        incoming: &[(BlockId, ValueId)],
        assumed: Ranges,
    ) -> (Ranges, bool) {
        self.assumed.insert(phi, (assumed, false));
        let mut ranges = Ranges::empty(assumed.width());
        for &(block, value) in incoming {
            let fact = self.homes[phi].and_then(|home| self.fact_on_edge(block, home));
            ranges = ranges.union(self.at(value, &Place { block, facts: Vec::from_iter(fact) }));
        }
        (ranges, self.assumed.remove(&phi).is_some_and(|(_, used)| used))
    }

    /// What the branches taken since `value` was defined say of it, in each block.
    fn guards(&mut self, value: ValueId) -> Option<Rc<[Ranges]>> {
        if let Some(known) = self.known.guards.get(&value) {
            return known.clone();
        }
        self.guarding.insert(value).then_some(())?;
        let guards = self.propagate_guards(value);
        self.guarding.remove(&value);
        self.known.guards.insert(value, guards.clone());
        guards
    }

    fn propagate_guards(&mut self, value: ValueId) -> Option<Rc<[Ranges]>> {
        let (blocks, full, unknown) =
            (&self.function.blocks, self.full(value), self.unknown(value));
        self.fuel = self.fuel.checked_sub(blocks.len() as u32 / INSTRUCTION_FUEL)?;
        let tests = |block: BlockId| match blocks[block].terminator {
            Terminator::Branch(subject, ..) | Terminator::Switch { value: subject, .. } => {
                unknown.decides(subject)
            }
            _ => false,
        };
        (0..blocks.len()).find(|&block| tests(block))?;

        let mut guards = vec![Ranges::empty(full.width()); blocks.len()];
        let mut pending = BTreeSet::from([0, self.homes[value].unwrap_or(0)]);
        pending.iter().for_each(|&block| guards[block] = full);
        let mut on_edge = HashMap::new();
        while let Some(from) = pending.pop_first() {
            for to in blocks[from].terminator.successors() {
                self.fuel = self.fuel.checked_sub(1)?;
                let mut passed = guards[from];
                if tests(from) {
                    passed = passed.intersect(*on_edge.entry((from, to)).or_insert_with(|| {
                        let fact = self.fact_on_edge(from, to);
                        fact.map_or(full, |fact| self.implied(&unknown, fact, from))
                    }));
                }
                if !guards[to].includes(passed) {
                    guards[to] = guards[to].union(passed);
                    pending.insert(to);
                }
            }
        }
        Some(guards.into())
    }

    fn fact_on_edge(&mut self, from: BlockId, to: BlockId) -> Option<Fact> {
        match self.function.blocks[from].terminator {
            Terminator::Branch(condition, then, otherwise) if then != otherwise => {
                Some((condition, Ranges::constant(1, (to == then).into())))
            }
            Terminator::Switch { value, ref cases, default } if self.is_integer(value) => {
                self.fuel = self.fuel.checked_sub(cases.len() as u32 / INSTRUCTION_FUEL)?;
                let width = self.function.values[value].width;
                let leading = |here: bool| {
                    cases.iter().filter(move |case| (case.1 == to) == here).map(|case| case.0)
                };
                let ranges = if to == default {
                    Ranges::excluding(width, leading(false))
                } else {
                    Ranges::covering(width, leading(true).map(Int::from).map(Interval::point))
                };
                Some((value, ranges))
            }
            _ => None,
        }
    }
}

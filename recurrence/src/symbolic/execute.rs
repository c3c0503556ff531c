//! One run of a region, on every input of a piece.

use super::no_wrap::NoWrapFacts;
use super::{Algebra, Region, Stop, Term};
use crate::integer::{Int, IntType, Interval};
use crate::ir::{BinaryOp, BlockId, Cast, Flags, Op, Predicate, Terminator, ValueId};
use crate::recurrence::{Fault, RETURNED, Rejection};

/// Twice what a 128-bit value can take, and twice the turn of an 8-bit counter.
const MAX_ROUNDS: u32 = 520;

/// How a run ended.
pub(crate) struct Ending {
    /// Slot, type and value modulo the width.
    pub results: Vec<(usize, IntType, Term)>,
    /// How often each block ran.
    pub visits: Vec<u32>,
    /// For each slot, the start values that cause no panic.
    pub panic_free: Vec<Interval>,
    pub no_wrap: NoWrapFacts,
}

pub(crate) struct Executor<'a> {
    region: &'a Region<'a>,
    algebra: &'a mut Algebra,
    /// Unset until computed; the inner `None` is poison.
    values: Vec<Option<Option<Term>>>,
    results: Vec<(usize, IntType, Term)>,
    no_wrap: NoWrapFacts,
    /// How to narrow the piece if a count that is only perhaps poison turns out to be used.
    deferred: Option<Int>,
}

const UNDEFINED: Stop = Stop::Fault(Fault::Undefined);

impl<'a> Executor<'a> {
    pub fn new(region: &'a Region<'a>, algebra: &'a mut Algebra) -> Self {
        let values = vec![None; region.function.values.len()];
        let no_wrap = NoWrapFacts::new(values.len());
        Self { region, algebra, values, results: Vec::new(), no_wrap, deferred: None }
    }

    /// An algebra in which `primary` ranges over `piece`, and the term that each slot starts with.
    /// The `derived` slots start as plain functions of `primary`.
    pub fn start(
        region: &Region,
        primary: usize,
        derived: &[usize],
        piece: Interval,
    ) -> Result<(Algebra, Vec<Term>), Stop> {
        let mut bounds: Vec<Interval> = region.inputs.iter().map(|input| input.bounds).collect();
        bounds[primary] = piece;
        let mut algebra = Algebra::new(bounds, primary);
        let mut terms: Vec<Term> = (0..region.inputs.len()).map(|it| algebra.input(it)).collect();
        for &slot in derived {
            let mut run = Executor::new(region, &mut algebra);
            run.values[region.inputs[primary].start] = Some(Some(terms[primary].clone()));
            run.derive_operands(region.inputs[slot].start)?;
            terms[slot] = run.defined(region.inputs[slot].start)?;
        }
        Ok((algebra, terms))
    }

    fn derive_operands(&mut self, id: ValueId) -> Result<(), Stop> {
        if self.values[id].is_none() {
            for operand in self.region.function.values[id].op.operands() {
                self.derive_operands(operand)?;
            }
            self.values[id] = Some(self.evaluate(id, &[])?);
        }
        Ok(())
    }

    /// Runs to the end, with each slot starting as its term in `inputs`.
    pub fn finish(mut self, inputs: &[Term]) -> Result<Ending, Stop> {
        match (self.run(inputs), self.deferred) {
            (Err(Stop::Fault(Fault::Undefined)), Some(last)) => Err(Stop::Narrow(last)),
            (Err(stop), _) => Err(stop),
            (Ok((visits, panic_free)), _) => {
                Ok(Ending { results: self.results, visits, panic_free, no_wrap: self.no_wrap })
            }
        }
    }

    fn run(&mut self, inputs: &[Term]) -> Result<(Vec<u32>, Vec<Interval>), Stop> {
        let function = self.region.function;
        let slots = 0..inputs.len();
        let before: Vec<Interval> =
            slots.clone().map(|slot| self.algebra.input_bounds(slot)).collect();
        let mut visits = vec![0; function.blocks.len()];
        let mut last_round: Option<(BlockId, Vec<_>)> = None;
        let (mut block, mut skipped) = (self.region.entry, self.region.first);
        loop {
            visits[block] += 1;
            if visits[block] > MAX_ROUNDS {
                match &last_round {
                    None => last_round = Some((block, self.values.clone())),
                    Some((start, earlier)) if *start == block => {
                        return Err(Stop::Fault(self.why_unfinished(earlier)));
                    }
                    Some(_) if visits[block] > 2 * MAX_ROUNDS => {
                        return Err(Stop::Fault(Fault::RunsLong));
                    }
                    Some(_) => {}
                }
            }
            for &id in &function.blocks[block].instructions[skipped..] {
                self.values[id] = Some(self.evaluate(id, inputs)?);
            }
            let Some(next) = self.leave(block)? else { break };
            skipped = self.enter(block, next)?;
            block = next;
        }
        let panic_free = slots.map(|slot| self.algebra.input_bounds(slot)).collect();
        for (slot, bounds) in before.into_iter().enumerate() {
            self.algebra.set_input_bounds(slot, bounds);
        }
        Ok((visits, panic_free))
    }

    /// A loop is stuck if a round has changed nothing that steers it.
    fn why_unfinished(&self, earlier: &[Option<Option<Term>>]) -> Fault {
        let steering = self.region.values_behind(self.region.branch_conditions());
        let is_stuck = steering.into_iter().all(|id| self.values[id] == earlier[id]);
        if is_stuck { Fault::NeverEnds } else { Fault::RunsLong }
    }

    /// Sets the phis of `block`, and says how many there are.
    fn enter(&mut self, from: BlockId, block: BlockId) -> Result<usize, Stop> {
        let function = self.region.function;
        let instructions = &function.blocks[block].instructions;
        if self.region.is_trap(block) {
            return Err(if instructions.is_empty() {
                UNDEFINED
            } else {
                Stop::Fault(Fault::Panics)
            });
        }
        let mut arriving = Vec::new();
        for &id in instructions {
            let Op::Phi(incoming) = &function.values[id].op else { break };
            let source = incoming.iter().find(|edge| edge.0 == from).ok_or(UNDEFINED)?;
            arriving.push((self.value(source.1), self.no_wrap.latest_of(source.1)));
        }
        let count = arriving.len();
        for (&id, (value, fact)) in instructions.iter().zip(arriving) {
            self.no_wrap.depend_on(id, fact);
            self.values[id] = Some(value);
        }
        Ok(count)
    }

    fn leave(&mut self, block: BlockId) -> Result<Option<BlockId>, Stop> {
        Ok(match &self.region.function.blocks[block].terminator {
            Terminator::Jump(next) => Some(*next),
            &Terminator::Branch(condition, then, otherwise) => {
                let condition = self.unsigned(condition)?;
                if self.region.is_trap(then) != self.region.is_trap(otherwise) {
                    let is_safe = self.region.is_trap(otherwise);
                    if self.assume(&condition, is_safe.into()) {
                        return Ok(Some(if is_safe { then } else { otherwise }));
                    }
                }
                Some(if self.algebra.settle(&condition)? == 0 { otherwise } else { then })
            }
            Terminator::Switch { value, cases, default } => {
                let (term, width) = (self.defined(*value)?, self.width(*value));
                for &(case, next) in cases {
                    let equal =
                        self.algebra.compare(Predicate::Eq, &term, &Term::constant(case), width);
                    if self.algebra.settle(&equal)? == 1 {
                        return Ok(Some(next));
                    }
                }
                Some(*default)
            }
            Terminator::Return(Some(value)) if self.results.is_empty() => {
                self.output(RETURNED, true, *value)?;
                None
            }
            Terminator::Return(_) => None,
            Terminator::Trap => return Err(Stop::Fault(Fault::Panics)),
            Terminator::Other(_) => return Err(Rejection::SideEffect.into()),
        })
    }

    /// If another input alone decides `condition`, keeps just its values that make it `wanted`.
    fn assume(&mut self, condition: &Term, wanted: Int) -> bool {
        let algebra = &mut *self.algebra;
        let Some(slot) = algebra.only_slot(condition).filter(|&slot| slot != algebra.primary)
        else {
            return false;
        };
        let Interval { min, max } = algebra.input_bounds(slot);
        let last = algebra.constant_until(condition, slot);
        let (low, high) = (Interval::new(min, last), Interval::new((last + 1).min(max), max));
        let [in_low, in_high] = [low, high].map(algebra.value_on(condition, slot));
        let kept = match (in_low, in_high) {
            (Some(first), Some(second)) if first == second => return first == wanted,
            (Some(first), Some(_)) if first == wanted => low,
            (Some(_), Some(_)) => high,
            _ => return false,
        };
        algebra.set_input_bounds(slot, kept);
        true
    }

    fn width(&self, id: ValueId) -> u32 {
        self.region.function.values[id].width
    }

    fn value(&mut self, id: ValueId) -> Option<Term> {
        match (&self.values[id], &self.region.function.values[id].op) {
            (Some(value), _) => value.clone(),
            (_, Op::Constant(bits)) => {
                let ty = IntType { width: self.width(id), signed: self.width(id) > 1 };
                Some(Term::constant(ty.wrap((*bits).into())))
            }
            (_, Op::Undefined) => None,
            _ => {
                let unknown = Some(self.algebra.unknown(Vec::new()));
                self.values[id] = Some(unknown.clone());
                unknown
            }
        }
    }

    fn defined(&mut self, id: ValueId) -> Result<Term, Stop> {
        self.value(id).ok_or(UNDEFINED)
    }

    fn read(&mut self, id: ValueId, signed: bool) -> Option<Term> {
        let term = self.value(id)?;
        Some(self.algebra.read(&term, IntType { width: self.width(id), signed }))
    }

    fn unsigned(&mut self, id: ValueId) -> Result<Term, Stop> {
        self.read(id, false).ok_or(UNDEFINED)
    }

    fn output(&mut self, slot: usize, signed: bool, id: ValueId) -> Result<(), Stop> {
        let (term, width) = (self.defined(id)?, self.width(id));
        let term = if width > 0 { self.algebra.low_bits(&term, width) } else { term };
        self.no_wrap.mark_result(id);
        self.results.push((slot, IntType { width, signed }, term));
        Ok(())
    }

    fn evaluate(&mut self, id: ValueId, inputs: &[Term]) -> Result<Option<Term>, Stop> {
        let width = self.width(id);
        Ok(match &self.region.function.values[id].op {
            Op::Constant(_) | Op::Undefined | Op::Phi(_) => self.value(id),
            Op::Input { slot, .. } => inputs.get(*slot).cloned(),
            &Op::Output { slot, signed, value } => {
                self.output(slot, signed, value)?;
                None
            }
            &Op::Binary(op, flags, left, right) => self.binary(id, op, flags, left, right)?,
            &Op::Compare(predicate, left, right) => {
                let width = self.width(left);
                let operands = self.value(left).zip(self.value(right));
                operands.map(|(left, right)| match width {
                    // Pointers have no bits here, so modulo their width all would be equal.
                    0 => self.algebra.unknown(vec![left, right]),
                    _ => self.algebra.compare(predicate, &left, &right, width),
                })
            }
            &Op::Cast(cast, operand) => {
                self.no_wrap.depend_on(id, self.no_wrap.latest_of(operand));
                match cast {
                    Cast::Truncate => {
                        self.value(operand).map(|term| self.algebra.low_bits(&term, width))
                    }
                    _ => self.read(operand, cast == Cast::SignExtend),
                }
            }
            &Op::Select(condition, then, otherwise) => {
                let Some(condition) = self.read(condition, false) else { return Ok(None) };
                let must_choose = self.algebra.only_slot(&condition) == Some(self.algebra.primary)
                    && [then, otherwise].iter().any(|&arm| self.no_wrap.latest_of(arm).is_some());
                self.no_wrap.depend_on(id, None);
                match (self.value(then), self.value(otherwise)) {
                    (Some(then), Some(otherwise))
                        if !condition.parts.is_empty() && !must_choose =>
                    {
                        Some(self.algebra.select(condition, then, otherwise, width))
                    }
                    _ => {
                        let chosen =
                            if self.algebra.settle(&condition)? == 0 { otherwise } else { then };
                        self.no_wrap.depend_on(id, self.no_wrap.latest_of(chosen));
                        self.value(chosen)
                    }
                }
            }
            &Op::LeadingZeros { operand, zero_is_poison } => {
                let Some(operand) = self.read(operand, false) else { return Ok(None) };
                let bits = self.algebra.bit_width(operand);
                let may_be_zero = zero_is_poison && self.algebra.bounds(&bits).min == 0;
                if may_be_zero {
                    // The optimiser may have hoisted it out of a branch that is not taken.
                    match self.algebra.settle(&bits) {
                        Err(Stop::Narrow(last)) => self.deferred = self.deferred.max(Some(last)),
                        settled => _ = settled?,
                    }
                    return Ok(None);
                }
                Some(Term::constant(width) - bits)
            }
            &Op::Overflows { op, signed, left, right } => {
                let ty = IntType { width: self.width(left), signed };
                self.exact(op, left, right, ty)?.map(|exact| self.algebra.is_outside(&exact, ty))
            }
            Op::Lookup { table, index } => {
                let index = self.read(*index, true).ok_or(UNDEFINED)?;
                let index = usize::try_from(self.algebra.settle(&index)?).map_err(|_| UNDEFINED)?;
                Some(Term::constant(*table.get(index).ok_or(UNDEFINED)?))
            }
            Op::Curve { curve, operand } => match self.read(*operand, curve.is_operand_signed) {
                Some(operand) => self.algebra.curve(curve, operand)?,
                None => None,
            },
            Op::Opaque { has_effect: true, .. } => return Err(Rejection::SideEffect.into()),
            Op::Opaque { operands, .. } => {
                let operands: Option<Vec<Term>> =
                    operands.iter().map(|&id| self.value(id)).collect();
                operands.map(|operands| self.algebra.unknown(operands))
            }
        })
    }

    fn binary(
        &mut self,
        id: ValueId,
        op: BinaryOp,
        flags: Flags,
        left: ValueId,
        right: ValueId,
    ) -> Result<Option<Term>, Stop> {
        use BinaryOp::*;
        let width = self.width(id);
        let inherited = self.no_wrap.latest_of(left).max(self.no_wrap.latest_of(right));
        self.no_wrap.depend_on(id, inherited);
        for (is_flagged, signed) in [(flags.no_signed_wrap, true), (flags.no_unsigned_wrap, false)]
        {
            let ty = IntType { width, signed };
            if is_flagged && let Some(exact) = self.exact(op, left, right, ty)? {
                let is_outside = self.algebra.is_outside(&exact, ty);
                if !is_outside.parts.is_empty() && !self.algebra.depends_on_primary(&is_outside) {
                    self.no_wrap.add(id, (exact, ty));
                } else if self.algebra.settle(&is_outside)? != 0 {
                    return Ok(None);
                }
            }
        }
        match (self.value(left), self.value(right)) {
            (Some(left), Some(right)) => self.algebra.binary(op, &left, &right, width),
            // Poison may be any value, so also the worst dividend or divisor.
            (_, right) if matches!(op, UDiv | SDiv | URem | SRem) => {
                let smallest = Term::constant(Int::ONE << (width - 1));
                self.algebra.binary(op, &smallest, &right.ok_or(UNDEFINED)?, width).map(|_| None)
            }
            _ => Ok(None),
        }
    }

    /// The result of an operation before it is cut to `ty`, unless an operand is poison.
    fn exact(
        &mut self,
        op: BinaryOp,
        left: ValueId,
        right: ValueId,
        ty: IntType,
    ) -> Result<Option<Term>, Stop> {
        let [left, right] =
            [left, right].map(|id| self.unwrapped(id, ty).or_else(|| self.read(id, ty.signed)));
        left.zip(right).map(|(left, right)| self.algebra.exact(op, left, right, ty)).transpose()
    }

    /// The value of `id` as a `ty`, if the operation that gave it has `nsw` or `nuw` for that type.
    fn unwrapped(&self, id: ValueId, ty: IntType) -> Option<Term> {
        let (exact, _) = self.no_wrap.of(id).take(2).find(|fact| fact.1 == ty)?;
        let gap = exact.clone() - self.values[id].clone()??;
        (self.algebra.low_bits(&gap, ty.width) == Term::default()).then(|| exact.clone())
    }
}

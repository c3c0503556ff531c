//! Builds terms in a normal form, so that equal results of a loop and its fix look the same.

use rustc_hash::FxHashMap;

use super::Stop;
use super::bounds::{self, floor_div};
use super::term::{Atom, AtomId, Term};
use crate::integer::{Int, IntType, Interval, bit_width};
use crate::recurrence::Rejection;

/// The atoms of one piece of the domain, each with its bounds there.
pub(crate) struct Algebra {
    /// The slot whose range is split.
    pub primary: usize,
    atoms: Vec<Atom>,
    bounds: Vec<Interval>,
    /// For each atom, the slots that it depends on, as bits.
    slots: Vec<u64>,
    index: FxHashMap<Atom, AtomId>,
}

/// The bit of `Algebra::slots_of` for a value that no input determines.
const NO_INPUT: u64 = 1 << 63;

impl Algebra {
    pub fn new(inputs: Vec<Interval>, primary: usize) -> Self {
        Self {
            primary,
            atoms: (0..inputs.len()).map(Atom::Input).collect(),
            slots: (0..inputs.len()).map(|slot| 1 << slot).collect(),
            bounds: inputs,
            index: FxHashMap::default(),
        }
    }

    pub fn input(&self, slot: usize) -> Term {
        self.bounds[slot].single().map_or_else(|| Term::atom(slot), Term::constant)
    }

    pub fn input_bounds(&self, slot: usize) -> Interval {
        self.bounds[slot]
    }

    pub fn set_input_bounds(&mut self, slot: usize, bounds: Interval) {
        self.bounds[slot] = bounds;
    }

    pub fn as_input(&self, atom: AtomId) -> Option<usize> {
        matches!(self.atoms[atom], Atom::Input(_)).then_some(atom)
    }

    pub fn bounds(&self, term: &Term) -> Interval {
        bounds::of_term(term, &self.bounds)
    }

    fn slots_of(&self, term: &Term) -> u64 {
        term.parts.iter().fold(0, |slots, part| slots | self.slots[part.0])
    }

    pub fn depends_on_primary(&self, term: &Term) -> bool {
        self.slots_of(term) & (1 << self.primary) != 0
    }

    /// The one input that determines `term`.
    pub fn only_slot(&self, term: &Term) -> Option<usize> {
        let slots = self.slots_of(term);
        (slots.count_ones() == 1 && slots != NO_INPUT).then(|| slots.trailing_zeros() as usize)
    }

    pub(super) fn intern(&mut self, atom: Atom) -> Term {
        let range = bounds::of_atom(&atom, &self.bounds);
        if let Some(value) = range.single() {
            return Term::constant(value);
        }
        if let Some(&id) = self.index.get(&atom) {
            // An earlier run may have assumed more of the other inputs.
            self.bounds[id] = range;
            return Term::atom(id);
        }
        let own = if matches!(atom, Atom::Unknown(..)) { NO_INPUT } else { 0 };
        let slots = atom.operands().iter().fold(own, |slots, term| slots | self.slots_of(term));
        self.slots.push(slots);
        self.bounds.push(range);
        self.atoms.push(atom.clone());
        self.index.insert(atom, self.atoms.len() - 1);
        Term::atom(self.atoms.len() - 1)
    }

    pub fn unknown(&mut self, operands: Vec<Term>) -> Term {
        self.intern(Atom::Unknown(self.atoms.len(), operands))
    }

    /// The normal form of `term` modulo `2^width`.
    pub fn low_bits(&self, term: &Term, width: u32) -> Term {
        let ty = IntType { width, signed: true };
        let mut result = Term::constant(term.constant);
        for &(atom, coefficient) in &term.parts {
            let part = match &self.atoms[atom] {
                Atom::Wrapped(inner, window)
                    if (window.max - window.min + 1).trailing_zeros() >= width =>
                {
                    self.low_bits(inner, width)
                }
                _ => Term::atom(atom),
            };
            result = result + part * ty.wrap(coefficient);
            result.constant = ty.wrap(result.constant);
            result.parts.iter_mut().for_each(|part| part.1 = ty.wrap(part.1));
        }
        result.constant = ty.wrap(result.constant);
        result.parts.retain(|part| part.1 != 0);
        result
    }

    /// The value of `ty` that has the low bits of `term`.
    pub fn read(&mut self, term: &Term, ty: IntType) -> Term {
        if let Some(value) = term.as_constant() {
            return Term::constant(ty.wrap(value));
        }
        match bounds::offset_into(self.bounds(term), ty.values()) {
            Some(offset) => term.clone() + offset,
            None => self.wrap(self.low_bits(term, ty.width), ty.values()),
        }
    }

    pub fn wrap(&mut self, term: Term, window: Interval) -> Term {
        match bounds::offset_into(self.bounds(&term), window) {
            Some(offset) => term + offset,
            None => self.intern(Atom::Wrapped(term, window)),
        }
    }

    /// Rounds down. `divisor` is positive.
    pub fn quotient(&mut self, term: Term, divisor: Int) -> Term {
        let range = self.bounds(&term);
        let least = floor_div(range.min, divisor);
        if least == floor_div(range.max, divisor) {
            return Term::constant(least);
        }
        if divisor == 1 {
            return term;
        }
        let [(atom, coefficient)] = term.parts[..] else {
            return self.intern(Atom::Quotient(term, divisor));
        };
        let whole = floor_div(term.constant, divisor);
        let rest = term.constant - whole * divisor;
        let rounded = match &self.atoms[atom] {
            _ if coefficient < 0 => {
                let mirrored = Term::atom(atom) * -coefficient + (divisor - 1 - rest);
                self.quotient(mirrored, divisor) * Int::MINUS_ONE
            }
            _ if coefficient > 1 && coefficient % divisor == 0 => {
                Term::atom(atom) * (coefficient / divisor)
            }
            _ if coefficient > 1 && divisor % coefficient == 0 => {
                self.quotient(Term::atom(atom) + rest / coefficient, divisor / coefficient)
            }
            Atom::Quotient(inner, earlier)
                if coefficient == 1 && bit_width(*earlier) + bit_width(divisor) < 200 =>
            {
                self.quotient(inner.clone() + rest * earlier, earlier * divisor)
            }
            _ => self.intern(Atom::Quotient(Term { constant: rest, ..term }, divisor)),
        };
        rounded + whole
    }

    /// The atoms under `term`, operands first.
    fn atoms_of(&self, term: &Term) -> Vec<AtomId> {
        let mut used = vec![false; self.atoms.len()];
        term.parts.iter().for_each(|part| used[part.0] = true);
        for id in (0..used.len()).rev() {
            if used[id] {
                let operands = self.atoms[id].operands();
                operands.iter().flat_map(|term| &term.parts).for_each(|part| used[part.0] = true);
            }
        }
        (0..used.len()).filter(|&id| used[id]).collect()
    }

    /// A function from a range of `slot` to the one value that `term` has there, if it has one.
    pub fn value_on<'a>(
        &'a self,
        term: &'a Term,
        slot: usize,
    ) -> impl FnMut(Interval) -> Option<Int> + 'a {
        let atoms = self.atoms_of(term);
        let mut known = self.bounds.clone();
        move |range| {
            known[slot] = range;
            for &id in &atoms {
                known[id] = bounds::of_atom(&self.atoms[id], &known);
            }
            bounds::of_term(term, &known).single()
        }
    }

    /// The last value of `slot` up to which `term` keeps its first value.
    pub fn constant_until(&self, term: &Term, slot: usize) -> Int {
        let Interval { min, max } = self.bounds[slot];
        let mut value_on = self.value_on(term, slot);
        let mut holds = |last: Int| value_on(Interval::new(min, last)).is_some();
        // Stairs are short next to the range that is left, so search upwards first.
        let mut reach = min.abs().max(Int::ONE);
        let mut last = min;
        while last + reach < max && holds(last + reach) {
            last += reach;
            reach <<= 4;
        }
        let mut beyond = (last + reach).min(max);
        while beyond - last > 1 {
            let middle = last + ((beyond - last) >> 1u32);
            *(if holds(middle) { &mut last } else { &mut beyond }) = middle;
        }
        last
    }

    /// Narrows the piece if `term` holds a decision that the primary input alone makes.
    pub fn settle_decisions(&self, term: &Term) -> Result<(), Stop> {
        if !self.depends_on_primary(term) {
            return Ok(());
        }
        let open =
            |&id: &AtomId| self.atoms[id].is_decision() && self.slots[id] == 1 << self.primary;
        match self.atoms_of(term).into_iter().rfind(open) {
            Some(id) => Err(Stop::Narrow(self.constant_until(&Term::atom(id), self.primary))),
            None => Ok(()),
        }
    }

    /// The one value of `term` on the piece, or how to narrow the piece so that it has one.
    pub fn settle(&self, term: &Term) -> Result<Int, Stop> {
        if let Some(value) = self.bounds(term).single() {
            return Ok(value);
        }
        if self.only_slot(term) == Some(self.primary) {
            return Err(Stop::Narrow(self.constant_until(term, self.primary)));
        }
        self.settle_decisions(term)?;
        Err(Rejection::SeveralInputs.into())
    }
}

//! Changes that spoil a fix, and that a certificate must notice whenever they matter.

use fastrand::Rng;
use shiftlint_recurrence::certificate::Annotated;
use shiftlint_recurrence::ir::BinaryOp;

use super::generator::{call, condition, expression, memory, place, pointer, variable};
use super::lowering::lower;
use super::syntax::Expression::{Read, Uninitialised};
use super::syntax::Statement::{Assign, Call, If, Site};
use super::syntax::{Place, Pointer, Program, Statement, each_list};
use crate::programs::{mutant, pick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// A constant, an operation, a predicate or a flag.
    Instruction,
    Formula,
    DroppedStatement,
    AddedStore,
    /// A store of what was there, which only another thread could notice.
    IdleStore,
    AddedCall,
    ChangedCall,
    SwappedStatements,
    SwappedPlaces,
    OtherPlace,
    Uninitialised,
    /// Of a fix's own test, or of one around a site.
    DroppedGuard,
    MergedLocals,
    Signature,
}

pub const CHANGES: [Change; 14] = {
    use Change::*;
    [
        Instruction,
        Formula,
        DroppedStatement,
        AddedStore,
        IdleStore,
        AddedCall,
        ChangedCall,
        SwappedStatements,
        SwappedPlaces,
        OtherPlace,
        Uninitialised,
        DroppedGuard,
        MergedLocals,
        Signature,
    ]
};

/// Both programs in IR, with the change made if there is room for it.
pub fn changed(rng: &mut Rng, change: Change, programs: &mut [Program; 2]) -> [Annotated; 2] {
    let [before, after] = programs;
    match change {
        Change::Instruction | Change::Signature => {}
        Change::MergedLocals => {
            for place in after.body.iter_mut().flat_map(Statement::places) {
                if let Place::Memory(Pointer::Local(index), _) = place {
                    *index = 0;
                }
            }
        }
        // The loop loses its guard too, or the branches would give it away.
        Change::DroppedGuard if rng.bool() => {
            for program in [&mut *before, &mut *after] {
                each_list(&mut program.body, false, &mut |list, _| {
                    list.iter_mut().for_each(unguard)
                });
            }
        }
        _ => change_somewhere(rng, change, after),
    }
    let [before, mut after] = [lower(before), lower(after)];
    match change {
        Change::Instruction => after.function = mutant(rng, &after.function),
        Change::Signature => after.signature.push_str(", z"),
        _ => {}
    }
    [before, after]
}

fn unguard(statement: &mut Statement) {
    if let If(_, then, _) = statement
        && let [site @ Site(..)] = &then[..]
    {
        *statement = site.clone();
    }
}

/// More often in a site, since a change elsewhere is easy to notice.
fn change_somewhere(rng: &mut Rng, change: Change, program: &mut Program) {
    let original = program.body.clone();
    let mut lists = 0;
    each_list(&mut program.body, false, &mut |_, _| lists += 1);
    for _ in 0..50 {
        let (chosen, may_be_outside, mut seen) = (rng.usize(1..=lists), rng.u8(..4) == 0, 0);
        each_list(&mut program.body, false, &mut |list, is_in_site| {
            seen += 1;
            if seen == chosen && !list.is_empty() && (is_in_site || may_be_outside) {
                change_list(rng, change, list);
            }
        });
        if program.body != original {
            return;
        }
    }
}

fn change_list(rng: &mut Rng, change: Change, list: &mut Vec<Statement>) {
    let (at, gap) = (rng.usize(..list.len()), rng.usize(..=list.len()));
    match (change, &mut list[at]) {
        (Change::Formula, Assign(_, value) | Statement::Return(value)) => {
            let op = pick(rng, &[BinaryOp::Add, BinaryOp::Or, BinaryOp::And, BinaryOp::LShr]);
            *value = value.clone().by(op, pick(rng, &[1, 1, 3]));
        }
        (Change::DroppedStatement, Assign(..) | Call { .. }) => _ = list.remove(at),
        (Change::AddedStore, _) => list.insert(gap, Assign(memory(rng), expression(rng))),
        (Change::IdleStore, _) => {
            let place = memory(rng);
            list.insert(gap, Assign(place, Read(place)));
        }
        (Change::AddedCall, _) => list.insert(gap, call(rng)),
        (Change::ChangedCall, Call { callee, arguments, pointer: given, .. }) => {
            match rng.u8(..3) {
                0 => *callee ^= 1,
                1 => arguments.swap(0, 1),
                _ => *given = Some(pointer(rng)),
            }
        }
        (Change::SwappedStatements, _) if at > 0 => list.swap(at - 1, at),
        (Change::SwappedPlaces, _) => {
            let mut places: Vec<_> = list.iter_mut().flat_map(Statement::places).collect();
            rng.shuffle(&mut places);
            if let [one, other, ..] = &mut places[..] {
                std::mem::swap(*one, *other);
            }
        }
        (Change::OtherPlace, statement) => {
            if let Some(chosen) = rng.choice(statement.places()) {
                *chosen = place(rng);
            }
        }
        // As if a declaration had moved: on one path, a variable keeps no value.
        (Change::Uninitialised, If(_, _, otherwise)) => {
            otherwise.push(Assign(variable(rng), Uninitialised));
        }
        (Change::Uninitialised, Assign(_, value)) if rng.bool() => *value = Uninitialised,
        (Change::Uninitialised, _) => {
            let forget = Assign(variable(rng), Uninitialised);
            list.insert(gap, If(condition(rng), vec![forget], Vec::new()));
        }
        (Change::DroppedGuard, If(_, then, _)) => {
            let then = then.clone();
            list.splice(at..=at, then);
        }
        _ => {}
    }
}

/// Lets each site take in the statement after it, on both sides alike.
pub fn widen_sites(program: &mut Program) {
    each_list(&mut program.body, false, &mut |list, _| {
        for at in (1..list.len()).rev() {
            if let [Site(_, body), next] = &mut list[at - 1..=at] {
                body.push(next.clone());
                list.remove(at);
            }
        }
    });
}

/// Gives a few instructions in a row, or a terminator, another site or none.
pub fn misplace_hints(rng: &mut Rng, annotated: &mut Annotated) {
    let site = pick(rng, &[None, None, Some(0), Some(0), Some(1)]);
    if rng.u8(..4) == 0 {
        *rng.choice(&mut annotated.terminator_sites).unwrap() = site;
    } else {
        let (first, count) = (rng.usize(..annotated.notes.len()), rng.usize(1..=6));
        annotated.notes.iter_mut().skip(first).take(count).for_each(|note| note.site = site);
    }
}

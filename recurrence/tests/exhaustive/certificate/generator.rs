//! Random programs with one to three sites.

use fastrand::Rng;
use shiftlint_recurrence::ir::BinaryOp::*;
use shiftlint_recurrence::ir::Predicate;

use super::sites::{Counting, Shape};
use super::syntax::Expression::{Constant, Read};
use super::syntax::Statement::{Assign, Call, If, Loop, Return, Site};
use super::syntax::{Condition, Expression, Place, Pointer, Program, Statement, each_list};
use crate::programs::{PREDICATES, pick};

/// The variables that any statement may use. The counters of the outer loops come next.
const COMMON: usize = 4;
const MAX_DEPTH: usize = 2;

/// A program as it is, and with a closed form for each site.
pub fn pair(rng: &mut Rng) -> [Program; 2] {
    let width = pick(rng, &[2, 3, 3, 3, 4, 4, 4, 5, 6]);
    let wanted = pick(rng, &[1, 1, 2, 3]);
    let mut writer = Writer { rng, width, wanted, fixes: Vec::new() };
    let mut body = Vec::new();
    while writer.fixes.len() < wanted {
        body.extend(writer.statements(0));
    }
    let rng = writer.rng;
    body.extend(rng.bool().then(|| call(rng)));
    body.push(Return(expression(rng).with(Xor, Read(place(rng)))));
    let before = Program { width, has_one_exit: rng.u8(..8) > 0, body };
    let mut after = before.clone();
    each_list(&mut after.body, false, &mut |list, _| {
        for statement in list {
            if let Site(site, body) = statement {
                body.clone_from(&writer.fixes[*site]);
            }
        }
    });
    [before, after]
}

pub fn pointer(rng: &mut Rng) -> Pointer {
    use Pointer::*;
    let index = rng.usize(..2);
    pick(rng, &[Argument(index), Argument(0), Global(index), Local(index), Local(index), Loaded])
}

pub fn memory(rng: &mut Rng) -> Place {
    Place::Memory(pointer(rng), pick(rng, &[0, 0, 0, 2, 2, 1]))
}

pub fn variable(rng: &mut Rng) -> Place {
    Place::Variable(rng.usize(..COMMON))
}

pub fn place(rng: &mut Rng) -> Place {
    if rng.u8(..3) == 0 { memory(rng) } else { variable(rng) }
}

pub fn expression(rng: &mut Rng) -> Expression {
    match rng.u8(..8) {
        0 => Constant(rng.i32(-1..8)),
        1..=4 => Read(place(rng)),
        5 => expression(rng).by(pick(rng, &[Add, And, Or, LShr, UDiv]), 1),
        _ => expression(rng)
            .with(pick(rng, &[Add, Add, Add, Sub, Sub, Xor, Xor, And, Or, URem]), Read(place(rng))),
    }
}

pub fn condition(rng: &mut Rng) -> Condition {
    Condition(expression(rng), pick(rng, &PREDICATES), rng.i32(0..4))
}

pub fn call(rng: &mut Rng) -> Statement {
    let (callee, arguments) = (rng.u8(..2), [expression(rng), expression(rng)]);
    Call { callee, arguments, pointer: rng.bool().then(|| pointer(rng)), result: place(rng) }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    width: u32,
    wanted: usize,
    /// By site.
    fixes: Vec<Vec<Statement>>,
}

impl Writer<'_> {
    fn list(&mut self, depth: usize) -> Vec<Statement> {
        (0..self.rng.usize(1..=3)).flat_map(|_| self.statements(depth)).collect()
    }

    fn statements(&mut self, depth: usize) -> Vec<Statement> {
        let rng = &mut *self.rng;
        vec![match rng.u8(..12) {
            0..=3 if self.fixes.len() < self.wanted => return self.site(),
            4 if depth < MAX_DEPTH => {
                let (test, has_else) = (condition(rng), rng.bool());
                let otherwise = if has_else { self.list(depth + 1) } else { Vec::new() };
                If(test, self.list(depth + 1), otherwise)
            }
            5 | 6 if depth < MAX_DEPTH => return self.outer_loop(depth),
            7 => If(condition(rng), vec![Return(expression(rng))], Vec::new()),
            8 | 9 => call(rng),
            _ => Assign(place(rng), expression(rng)),
        }]
    }

    fn outer_loop(&mut self, depth: usize) -> Vec<Statement> {
        let counter = Place::Variable(COMMON + depth);
        let mut body = self.list(depth + 1);
        body.push(Assign(counter, Read(counter).by(Add, 1)));
        let goes_on = Condition(Read(counter), Predicate::Ult, self.rng.i32(2..=3));
        vec![Assign(counter, Constant(0)), Loop { goes_on, bottom_tested: self.rng.bool(), body }]
    }

    /// A site, with what sets it up, what guards it and what uses it.
    fn site(&mut self) -> Vec<Statement> {
        use Shape::*;
        let rng = &mut *self.rng;
        let loops = [While, WhileWithTest, WhileUnguarded, WhileSigned, DoWhile, UntilLastDigit];
        let shape =
            if rng.u8(..5) == 0 { pick(rng, &[Ladder, OpenLadder]) } else { pick(rng, &loops) };
        let value = if rng.bool() { Place::Variable(0) } else { place(rng) };
        let mut other = || std::iter::repeat_with(|| place(rng)).find(|&it| it != value).unwrap();
        let (count, flag) = (other(), other());
        let counting = Counting {
            shift: rng.i32(1..self.width.min(3) as i32),
            is_count_signed: self.width > 3 && rng.u8(..4) == 0,
            flag: (flag != count && rng.u8(..4) == 0).then_some(flag),
            ..Counting::new(shape, value, count)
        };
        let mut list = Vec::from_iter(rng.bool().then(|| Assign(value, expression(rng))));
        list.extend(rng.bool().then(|| Assign(count, Constant(rng.i32(0..2)))));
        let site = Site(self.fixes.len(), counting.original(self.width));
        self.fixes.push(counting.fix(self.width));
        let guard = match shape {
            WhileUnguarded => Some(Condition(Read(value), Predicate::Ne, 0)),
            _ => (rng.u8(..4) == 0).then(|| Condition(Read(value), pick(rng, &PREDICATES), 2)),
        };
        list.push(match guard {
            Some(guard) => If(guard, vec![site], Vec::new()),
            None => site,
        });
        // Most changes to a fix would go unnoticed if its results were seldom used.
        let arguments = [if rng.bool() { Read(value) } else { expression(rng) }, Read(count)];
        let (callee, pointer, result) = (0, None, place(rng));
        list.extend((rng.u8(..3) > 0).then_some(Call { callee, arguments, pointer, result }));
        list
    }
}

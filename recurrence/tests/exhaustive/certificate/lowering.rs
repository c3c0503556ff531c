//! Turns a program into annotated IR, with its variables in SSA form.

use std::cell::RefCell;

use itertools::Itertools;
use shiftlint_recurrence::certificate::{Annotated, Note, Role, SiteId};
use shiftlint_recurrence::ir::{BinaryOp, BlockId, Flags, Op, Predicate, Terminator, ValueId};

use super::syntax::{BYTES, Condition, Expression, Place, Pointer, Program, Statement, VARIABLES};
use crate::builder::Builder;
use crate::interpreter::cut;
use crate::unsigned;

/// The width of the second argument. The first has the program's.
pub const NARROW: u32 = 2;

/// The first values of each function: two integers, then pointers.
const OUTSIDE: [(&str, Role); 9] = [
    ("x", Role::Argument),
    ("y", Role::Argument),
    ("p", Role::Argument),
    ("q", Role::Argument),
    ("g", Role::Global),
    ("h", Role::Global),
    ("local", Role::Local),
    ("local", Role::Local),
    ("holder", Role::Global),
];

pub fn lower(program: &Program) -> Annotated {
    let mut builder = Builder::new([program.width, NARROW, 0, 0, 0, 0, 0, 0, 0]);
    let found = RefCell::new(Found::default());
    let mut variables = vec![builder.constant(program.width, 0); VARIABLES];
    (variables[0], variables[1]) = (0, builder.resize(1, unsigned(program.width)));
    Scope { program, found: &found, variables }.list(&mut builder, &program.body);
    let Found { opaque, sites, branches, returns } = found.into_inner();
    builder.leave(Terminator::Trap, 0);
    if !returns.is_empty() {
        let exit = builder.new_block();
        for &(block, _) in &returns {
            builder.block = block;
            builder.leave(Terminator::Jump(exit), exit);
        }
        let result = builder.add(program.width, Op::Phi(returns));
        builder.leave(Terminator::Return(Some(result)), exit);
    }
    let function = builder.function;
    let mut notes = vec![Note::default(); function.values.len()];
    let outside = OUTSIDE.iter().enumerate().map(|(id, &(name, role))| (id, name.into(), role));
    for (id, identity, role) in outside.chain(opaque) {
        notes[id] = Note { site: None, identity, role };
    }
    sites.into_iter().for_each(|(id, site)| notes[id].site = Some(site));
    let mut terminator_sites = vec![None; function.blocks.len()];
    branches.into_iter().for_each(|(block, site)| terminator_sites[block] = Some(site));
    Annotated { function, signature: "x, y, p, q".into(), notes, terminator_sites }
}

#[derive(Default)]
struct Found {
    opaque: Vec<(ValueId, String, Role)>,
    sites: Vec<(ValueId, SiteId)>,
    branches: Vec<(BlockId, SiteId)>,
    /// Those that are still to be joined.
    returns: Vec<(BlockId, ValueId)>,
}

#[derive(Clone)]
struct Scope<'a> {
    program: &'a Program,
    found: &'a RefCell<Found>,
    variables: Vec<ValueId>,
}

impl Scope<'_> {
    fn list(&mut self, builder: &mut Builder, list: &[Statement]) {
        list.iter().for_each(|statement| self.statement(builder, statement));
    }

    fn statement(&mut self, builder: &mut Builder, statement: &Statement) {
        match statement {
            Statement::Assign(place, value) => {
                let value = self.value(builder, value);
                self.assign(builder, *place, value);
            }
            Statement::Call { callee, arguments, pointer, result } => {
                let mut operands = arguments.iter().map(|it| self.value(builder, it)).collect_vec();
                operands.extend(pointer.map(|pointer| self.address(builder, pointer, 0)));
                let name = format!("call {callee} on {}", operands.len());
                let value = self.opaque(builder, self.program.width, operands, name, Role::Other);
                self.assign(builder, *result, value);
            }
            Statement::If(condition, then, otherwise) => {
                self.fork(builder, condition, [then, otherwise]);
            }
            Statement::Loop { goes_on, bottom_tested, body } => {
                self.repeat(builder, goes_on, *bottom_tested, body);
            }
            Statement::Return(value) => {
                let (value, dead) = (self.value(builder, value), builder.new_block());
                if self.program.has_one_exit {
                    self.found.borrow_mut().returns.push((builder.block, value));
                }
                builder.leave(Terminator::Return(Some(value)), dead);
            }
            Statement::Site(site, body) => self.site(builder, *site, body),
        }
    }

    fn site(&mut self, builder: &mut Builder, site: SiteId, body: &[Statement]) {
        let (values, blocks) = (builder.function.values.len(), builder.function.blocks.len());
        let first = builder.block;
        self.list(builder, body);
        let mut found = self.found.borrow_mut();
        found.sites.extend((values..builder.function.values.len()).map(|id| (id, site)));
        let own = (blocks..builder.function.blocks.len()).chain([first]);
        found.branches.extend(own.filter(|&it| it != builder.block).map(|it| (it, site)));
    }

    fn fork(&mut self, builder: &mut Builder, condition: &Condition, arms: [&[Statement]; 2]) {
        let [then, otherwise, join] = [(); 3].map(|()| builder.new_block());
        let terminator = match condition {
            Condition(subject, Predicate::Eq, case) => Terminator::Switch {
                value: self.value(builder, subject),
                cases: vec![(cut((*case).into(), self.program.width), then)],
                default: otherwise,
            },
            _ => Terminator::Branch(self.condition(builder, condition), then, otherwise),
        };
        builder.leave(terminator, then);
        let ends = [(arms[0], otherwise), (arms[1], join)].map(|(arm, next)| {
            let mut scope = self.clone();
            scope.list(builder, arm);
            let last = builder.block;
            builder.leave(Terminator::Jump(join), next);
            (last, scope.variables)
        });
        for (index, variable) in self.variables.iter_mut().enumerate() {
            let edges = ends.iter().map(|(block, values)| (*block, values[index])).collect_vec();
            if edges.iter().any(|edge| edge.1 != *variable) {
                *variable = builder.add(self.program.width, Op::Phi(edges));
            }
        }
    }

    fn repeat(
        &mut self,
        builder: &mut Builder,
        goes_on: &Condition,
        bottom_tested: bool,
        body: &[Statement],
    ) {
        let is_written = |&index: &usize| body.iter().any(|it| it.writes(Place::Variable(index)));
        let carried = (0..VARIABLES).filter(is_written).collect_vec();
        let values = |scope: &Self| carried.iter().map(|&it| scope.variables[it]).collect_vec();
        let holding = |values: &[ValueId]| {
            let mut scope = self.clone();
            carried.iter().zip(values).for_each(|(&index, &value)| scope.variables[index] = value);
            scope
        };
        let ends = builder.repeat(
            &values(self),
            bottom_tested,
            |builder, now| holding(now).condition(builder, goes_on),
            |builder, now| {
                let mut scope = holding(now);
                scope.list(builder, body);
                values(&scope)
            },
        );
        *self = holding(&ends);
    }

    fn condition(&self, builder: &mut Builder, condition: &Condition) -> ValueId {
        let subject = self.value(builder, &condition.0);
        builder.test(condition.1, subject, condition.2)
    }

    fn value(&self, builder: &mut Builder, expression: &Expression) -> ValueId {
        let width = self.program.width;
        match expression {
            Expression::Constant(number) => builder.constant(width, *number),
            Expression::Uninitialised => builder.function.push(width, Op::Undefined),
            Expression::Read(Place::Variable(index)) => self.variables[*index],
            &Expression::Read(Place::Memory(pointer, offset)) => {
                let operands = vec![self.address(builder, pointer, offset)];
                self.opaque(builder, width, operands, "load".into(), Role::Load { bytes: BYTES })
            }
            Expression::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|it| self.value(builder, it));
                builder.binary(*op, left, right)
            }
            Expression::SignedSum(left, right) => {
                let [left, right] = [left, right].map(|it| self.value(builder, it));
                let flags = Flags { no_signed_wrap: true, ..Flags::default() };
                builder.add(width, Op::Binary(BinaryOp::Add, flags, left, right))
            }
            &Expression::BitWidth { ref operand, zero_is_poison } => {
                let operand = self.value(builder, operand);
                let zeros = builder.add(width, Op::LeadingZeros { operand, zero_is_poison });
                let all = builder.constant(width, width);
                builder.binary(BinaryOp::Sub, all, zeros)
            }
        }
    }

    fn assign(&mut self, builder: &mut Builder, place: Place, value: ValueId) {
        match place {
            Place::Variable(index) => self.variables[index] = value,
            Place::Memory(pointer, offset) => {
                let operands = vec![value, self.address(builder, pointer, offset)];
                self.opaque(builder, 0, operands, "store".into(), Role::Store { bytes: BYTES });
            }
        }
    }

    fn address(&self, builder: &mut Builder, pointer: Pointer, offset: i64) -> ValueId {
        let base = match pointer {
            Pointer::Argument(index) => 2 + index,
            Pointer::Global(index) => 4 + index,
            Pointer::Local(index) => 6 + index,
            Pointer::Loaded => {
                self.opaque(builder, 0, vec![8], "load pointer".into(), Role::Load { bytes: 8 })
            }
        };
        match offset {
            0 => base,
            _ => self.opaque(builder, 0, vec![base], format!("+{offset}"), Role::Offset(offset)),
        }
    }

    fn opaque(
        &self,
        builder: &mut Builder,
        width: u32,
        operands: Vec<ValueId>,
        identity: String,
        role: Role,
    ) -> ValueId {
        let has_effect = !matches!(role, Role::Offset(_));
        let id = builder.add(width, Op::Opaque { operands, has_effect });
        self.found.borrow_mut().opaque.push((id, identity, role));
        id
    }
}

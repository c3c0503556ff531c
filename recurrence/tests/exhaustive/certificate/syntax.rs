//! A small part of C, in which all integers have one width.

use shiftlint_recurrence::certificate::SiteId;
use shiftlint_recurrence::ir::{BinaryOp, Predicate};

/// The first two start as the integer arguments, and the others as zero.
pub const VARIABLES: usize = 8;
/// The size of an integer in memory.
pub const BYTES: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub width: u32,
    /// Whether each `return` jumps to one block, as in Clang's output.
    pub has_one_exit: bool,
    pub body: Vec<Statement>,
}

/// There are two arguments, two globals and two locals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointer {
    Argument(usize),
    Global(usize),
    Local(usize),
    /// Read from memory that nothing writes.
    Loaded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Variable(usize),
    /// With an offset in bytes.
    Memory(Pointer, i64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Constant(i32),
    Uninitialised,
    Read(Place),
    Binary(BinaryOp, Box<Self>, Box<Self>),
    /// A sum that is poison if it overflows.
    SignedSum(Box<Self>, Box<Self>),
    BitWidth {
        operand: Box<Self>,
        zero_is_poison: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition(pub Expression, pub Predicate, pub i32);

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Assign(Place, Expression),
    Call { callee: u8, arguments: [Expression; 2], pointer: Option<Pointer>, result: Place },
    If(Condition, Vec<Self>, Vec<Self>),
    Loop { goes_on: Condition, bottom_tested: bool, body: Vec<Self> },
    Return(Expression),
    Site(SiteId, Vec<Self>),
}

impl Expression {
    pub fn with(self, op: BinaryOp, right: Self) -> Self {
        Self::Binary(op, self.into(), right.into())
    }

    pub fn by(self, op: BinaryOp, constant: i32) -> Self {
        self.with(op, Self::Constant(constant))
    }

    pub fn bit_width(self, zero_is_poison: bool) -> Self {
        Self::BitWidth { operand: self.into(), zero_is_poison }
    }

    fn places(&mut self) -> Vec<&mut Place> {
        match self {
            Self::Constant(_) | Self::Uninitialised => Vec::new(),
            Self::Read(place) => vec![place],
            Self::Binary(_, left, right) | Self::SignedSum(left, right) => {
                left.places().into_iter().chain(right.places()).collect()
            }
            Self::BitWidth { operand, .. } => operand.places(),
        }
    }
}

impl Statement {
    /// All that it reads or writes, at any depth.
    pub fn places(&mut self) -> Vec<&mut Place> {
        fn of(list: &mut [Statement]) -> impl Iterator<Item = &mut Place> {
            list.iter_mut().flat_map(Statement::places)
        }
        match self {
            Self::Assign(place, value) => value.places().into_iter().chain([place]).collect(),
            Self::Call { arguments, result, .. } => {
                arguments.iter_mut().flat_map(Expression::places).chain([result]).collect()
            }
            Self::If(test, then, otherwise) => {
                test.0.places().into_iter().chain(of(then)).chain(of(otherwise)).collect()
            }
            Self::Loop { goes_on, body, .. } => {
                goes_on.0.places().into_iter().chain(of(body)).collect()
            }
            Self::Return(value) => value.places(),
            Self::Site(_, body) => of(body).collect(),
        }
    }

    pub fn writes(&self, place: Place) -> bool {
        match self {
            Self::Assign(target, _) | Self::Call { result: target, .. } => *target == place,
            Self::If(_, then, otherwise) => then.iter().chain(otherwise).any(|it| it.writes(place)),
            Self::Loop { body, .. } | Self::Site(_, body) => body.iter().any(|it| it.writes(place)),
            Self::Return(_) => false,
        }
    }
}

/// Visits each list of statements, the inner ones first, and says whether it is in a site.
pub fn each_list(
    list: &mut Vec<Statement>,
    is_in_site: bool,
    visit: &mut dyn FnMut(&mut Vec<Statement>, bool),
) {
    for statement in list.iter_mut() {
        match statement {
            Statement::If(_, then, otherwise) => {
                each_list(then, is_in_site, visit);
                each_list(otherwise, is_in_site, visit);
            }
            Statement::Loop { body, .. } => each_list(body, is_in_site, visit),
            Statement::Site(_, body) => each_list(body, true, visit),
            _ => {}
        }
    }
    visit(list, is_in_site);
}

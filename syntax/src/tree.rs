//! The statements, expressions and variables of a function, in one form for all languages.

use crate::declaration::Declared;
use crate::edit::Span;
use crate::tokens::Token;

pub type NodeId = usize;
pub type ExprId = usize;
pub type BindingId = usize;

/// A statement, or an expression that steers control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Block,
    Declaration,
    /// An expression as a statement.
    Simple,
    If,
    /// `a ? b : c`.
    Ternary,
    Loop,
    /// Rust's `match`, and an arm of it.
    Match,
    Arm,
    Lambda,
    /// A `case` or a label, with the statements under it.
    Label,
    Return,
    /// `break`, `continue`, `goto`, `throw` or a panic.
    Jump,
    Attribute,
    /// One that parses, and that nothing here looks into, such as `switch` or `try`.
    Other,
    /// What the parser could not read.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// With the semicolon that ends it.
    pub span: Span,
    pub parent: Option<NodeId>,
    /// In source order.
    pub children: Vec<NodeId>,
    /// What an `if`, a loop or a `match` tests.
    pub condition: Option<Span>,
    /// The branches of an `if`; `then` is also the body of a loop, an arm or a lambda.
    pub then: Option<NodeId>,
    pub otherwise: Option<NodeId>,
    /// The first clause of a `for`, without its semicolon.
    pub init: Option<Span>,
    pub has_error: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind<'a> {
    /// Plain or qualified. Also `this`, `self`, `true` and `false`.
    Name,
    Number,
    /// A string or a character.
    Text,
    Parenthesized,
    /// `-`, `+`, `!`, `~` or `sizeof`.
    Unary,
    Dereference,
    /// `&`, which in C can always change its operand.
    Borrow {
        is_mutable: bool,
    },
    /// `++` or `--`.
    Increment,
    Binary(&'a str),
    /// `=`, `+=` and so on.
    Assign(&'a str),
    /// `a ? b : c`.
    Choice,
    /// With the span of the type.
    Cast(Span),
    /// The callee, then the arguments.
    Call,
    /// `a.name` or `a->name`.
    Member(&'a str),
    Index,
    /// A tuple, an array, a struct, a range or a braced list.
    List,
    /// A block, an `if` or a lambda as an operand. It is a [`Node`] too, which holds its parts.
    Nested,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// `None` if it stands directly in `node`.
    pub parent: Option<ExprId>,
    /// In source order.
    pub operands: Vec<ExprId>,
    /// The innermost node that holds it.
    pub node: NodeId,
}

/// A local variable or a parameter.
#[derive(Clone, Debug)]
pub struct Binding<'a> {
    pub name: Token<'a>,
    pub scope: Span,
    /// The type's name is empty if it is left to inference.
    pub declared: Declared,
    pub init: Option<Span>,
    /// The statement that declares it and nothing else.
    pub sole_statement: Option<NodeId>,
    /// Rust's `mut`, up to the name.
    pub mutability: Option<Span>,
    /// Indices into the body's tokens, but for the declaration.
    pub mentions: Vec<usize>,
}

impl<'a> Binding<'a> {
    pub(crate) fn new(name: Token<'a>, scope: Span, declared: Declared) -> Self {
        let (init, sole_statement, mutability, mentions) = Default::default();
        Self { name, scope, declared, init, sole_statement, mutability, mentions }
    }
}

/// What a mention does to its variable, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    /// `v = ...`.
    Overwritten,
    /// It is, or may be, read and changed.
    Modified,
    /// Something may keep a pointer or a reference to it. So may any use that is not understood.
    Lent,
}

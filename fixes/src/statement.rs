//! What a rewrite is made of.

use crate::expression::Expression;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// A new constant. Without a `type_name` it is a count, or else Rust infers its type.
    Temporary {
        name: String,
        type_name: Option<String>,
        value: Expression,
    },
    /// A new array, with its elements by line.
    Table {
        declarator: String,
        rows: Vec<String>,
    },
    /// A variable of the source. `head` is its own declaration, up to the `=`.
    Declaration {
        name: String,
        head: Expression,
        value: Expression,
    },
    /// `operator` stands before the `=`, and may be empty.
    Assignment {
        target: Expression,
        operator: &'static str,
        value: Expression,
    },
    Return(Expression),
    /// The value of the whole rewrite. It comes last.
    Tail(Expression),
    /// Uses a value, so that no compiler calls it unused.
    Discard(Expression),
    /// The same for a type.
    DiscardType(Expression),
    Comment(String),
    /// A comment of the loop, byte for byte.
    SourceComment(Vec<u8>),
    /// The first clause of a `for`, byte for byte.
    Init(Vec<u8>),
    If {
        test: Expression,
        then: Vec<Statement>,
    },
    Block(Vec<Statement>),
}

impl Statement {
    /// Whether it brings a new name into its scope.
    pub fn adds_name(&self) -> bool {
        matches!(self, Self::Temporary { .. } | Self::Table { .. })
    }

    pub fn is_comment(&self) -> bool {
        matches!(self, Self::Comment(_) | Self::SourceComment(_))
    }

    /// The pieces of the source that its expressions hold, once for each use.
    pub fn quotes(&self) -> Vec<&str> {
        let (own, inner): (Vec<&Expression>, &[Self]) = match self {
            Self::Temporary { value, .. }
            | Self::Return(value)
            | Self::Tail(value)
            | Self::Discard(value)
            | Self::DiscardType(value) => (vec![value], &[]),
            Self::Declaration { head, value, .. } => (vec![head, value], &[]),
            Self::Assignment { target, value, .. } => (vec![target, value], &[]),
            Self::If { test, then } => (vec![test], then),
            Self::Block(inner) => (Vec::new(), inner),
            Self::Table { .. } | Self::Comment(_) | Self::SourceComment(_) | Self::Init(_) => {
                return Vec::new();
            }
        };
        let own = own.into_iter().flat_map(|expression| &expression.quotes).map(String::as_str);
        own.chain(inner.iter().flat_map(Self::quotes)).collect()
    }
}

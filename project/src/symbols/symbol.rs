//! One definition of a name, as its text shows it.

use std::path::PathBuf;

use shiftlint_syntax::{Declared, Scope, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum SymbolKind {
    /// A typedef or an alias, with the type that it names.
    Type(String),
    Constant {
        type_name: String,
        value: String,
    },
    Enumerator {
        underlying: String,
        value: String,
    },
    /// What follows the name, parameters included. `is_default` under `#ifndef` of itself.
    Macro {
        text: String,
        is_default: bool,
    },
    Variable(Declared),
    /// A class, an enum, a function, or the like.
    Other,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// What it is a member of.
    pub owner: Scope,
    /// The block outside of which it cannot be seen.
    pub block: Option<Span>,
    /// A Rust item as it can stand in a copy of a function.
    pub item: String,
    /// Empty for what a flag defines.
    pub file: PathBuf,
    /// That of its name, or in Rust that of its keyword.
    pub offset: usize,
}

//! What a rewrite must compute, and what it may use.

use shiftlint_recurrence::{Count, Int, IntType, Levels, Outcome};

use crate::c_family::CFamily;
use crate::rust::Rust;
use crate::statements;

#[derive(Clone, Debug)]
pub struct Plan {
    pub dialect: Dialect,
    pub value: Value,
    pub levels: Levels,
    /// The trip count on level 0.
    pub fewest_trips: u32,
    /// The shift amount, if it is to stay a name.
    pub step: Option<Named>,
    pub updates: Vec<Update>,
    /// What the name of each temporary starts with.
    pub prefix: String,
    /// Names that a temporary must not have.
    pub taken: Vec<String>,
}

/// The names that a rewrite gives its temporaries, after their prefix, unless they are taken.
pub const TEMPORARIES: [&str; 8] =
    ["steps", "bits", "digits", "size", "clamped", "high", "estimate", "powers_of_ten"];

#[derive(Clone, Debug)]
pub enum Dialect {
    /// `avoids_casts` in a header for C++ too, where a C cast draws a warning.
    C {
        counter: ZeroCounter,
        avoids_casts: bool,
    },
    Cpp {
        counter: ZeroCounter,
        is_constexpr: bool,
    },
    /// `room` is the number of columns from the indentation to the line limit.
    Rust {
        version: u32,
        is_const: bool,
        room: usize,
    },
}

/// What counts leading zeros in C and C++.
#[derive(Clone, Debug, PartialEq)]
pub enum ZeroCounter {
    Builtin,
    /// From `<bit>`.
    Standard,
    /// `stdc_leading_zeros_ull` or the project's own helper. It takes 64 bits, or else just `width`.
    Function {
        name: String,
        width: Option<u32>,
    },
}

/// The input that is counted.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub type_name: String,
    /// In the build that the rewrite is made from.
    pub ty: IntType,
    /// Every build has the type `ty`.
    pub is_exact: bool,
    /// Some build has more than 64 bits.
    pub may_be_wide: bool,
    /// Some build has fewer than 32 bits.
    pub may_be_narrow: bool,
    pub may_be_signed: bool,
    /// It is a template's, and the standard library's traits confine it.
    pub is_confined: bool,
    /// Its type is not written beside it, so a spelling that names none is better.
    pub is_inferred: bool,
    /// Rust may not know its type yet where the rewrite stands.
    pub is_uninferred: bool,
}

/// A constant as the source spells it.
#[derive(Clone, Debug)]
pub struct Named {
    pub text: String,
    /// It has the type of a count, `int` or `u32`.
    pub has_count_type: bool,
    /// A build may define it as an expression without parentheses.
    pub may_be_expression: bool,
}

#[derive(Clone, Debug)]
pub struct Update {
    pub destination: Destination,
    pub ty: IntType,
    /// What to cast to. `None` where the type of a count will do.
    pub type_name: Option<String>,
    pub outcome: Outcome,
    /// The variable that `Outcome::Counter::of` names.
    pub source: Option<String>,
    /// The destination's type, if that is not the source's.
    pub result_type: Option<String>,
    /// Its start value, if that is a constant.
    pub start: Option<Int>,
    /// What the loop adds in a round, unless that is a literal.
    pub stride: Option<String>,
    /// The loop uses Rust's `wrapping_add` or `wrapping_sub` on it.
    pub wraps: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A variable that holds its start value.
    Modified(String),
    /// What stands before the `=`: a variable whose start value is gone, or a declaration.
    Assigned(String),
    Returned,
    /// The value of the rewrite as an expression.
    Yielded,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rewrite {
    /// Statements and comments, not indented. A leading tab stands for one level more.
    pub lines: Vec<String>,
    /// The expression for `Destination::Yielded`, which follows the lines.
    pub yielded: Option<String>,
    pub declares: bool,
    pub adds_table: bool,
}

impl Plan {
    /// The count that the rewrite spells, in each equal form, plainest first.
    pub fn spellings(&self) -> Vec<Count> {
        let mut spellings = self.levels.spellings(statements::lowest_count(self));
        spellings.truncate(if self.step.is_some() { 1 } else { usize::MAX });
        spellings
    }

    /// `Err` says what the dialect cannot express.
    pub fn rewrite(&self, count: &Count) -> Result<Rewrite, &'static str> {
        match &self.dialect {
            Dialect::C { counter, .. } => {
                statements::write(self, count, &CFamily::new(self, counter))
            }
            Dialect::Cpp { counter, .. } => {
                statements::write(self, count, &CFamily::new(self, counter))
            }
            &Dialect::Rust { version, is_const, room } => {
                statements::write(self, count, &Rust { plan: self, version, is_const, room })
            }
        }
    }

    pub(crate) fn fresh_name(&self, wanted: &str) -> String {
        let wanted = format!("{}{wanted}", self.prefix);
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let mut names = std::iter::once(wanted.clone()).chain(numbered);
        names.find(|name| !self.taken.contains(name)).expect("there are endless names")
    }
}

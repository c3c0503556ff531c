//! What a rewrite must compute, and what it may use.

use shiftlint_recurrence::{Affine, Int, IntType, Levels, Outcome, Radix};

use crate::helper::Helper;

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
    pub names: Temporaries,
    /// Level 0 is tested for first, so that small values cost no more than in the loop.
    pub keeps_first_test: bool,
    /// A function that gives the powers of ten, so that the rewrite needs no table.
    pub power_function: Option<String>,
    /// What Rust indexes a table with.
    pub index_type: &'static str,
}

impl Plan {
    /// That of a function which returns `lowest` plus the level of its parameter, as an `int`.
    pub fn returning(dialect: Dialect, value: Value, levels: Levels, lowest: u32) -> Self {
        let amount = Affine { base: lowest.into(), stride: 1 };
        let update = Update {
            destination: Destination::Returned,
            ty: IntType { width: 32, signed: true },
            type_name: None,
            outcome: Outcome::Counter { of: None, start: None, amount },
            source: None,
            result_type: None,
            start: None,
            stride: None,
            wraps: false,
        };
        let (updates, names) = (vec![update], Temporaries::new("", &levels, |_| false));
        let (fewest_trips, step, keeps_first_test) = (lowest, None, false);
        Self {
            dialect,
            value,
            levels,
            fewest_trips,
            step,
            updates,
            names,
            keeps_first_test,
            power_function: None,
            index_type: "usize",
        }
    }

    /// The same plan for a probe, which has none of the project's functions, and its own `usize`.
    pub fn for_probe(&self) -> Self {
        let mut plan = Self { power_function: None, index_type: "ShiftlintIndex", ..self.clone() };
        if let Dialect::C { counter, .. } | Dialect::Cpp { counter, .. } = &mut plan.dialect
            && let ZeroCounter::Helper(helper) = counter
        {
            *helper = helper.model();
        }
        plan
    }
}

/// The names that a rewrite may give to values of its own.
#[derive(Clone, Debug)]
pub struct Temporaries {
    pub(crate) steps: String,
    pub(crate) uncapped: String,
    pub(crate) bits: String,
    pub(crate) digits: String,
    pub(crate) size: String,
    pub(crate) magnitude: String,
    pub(crate) clamped: String,
    pub(crate) quotient: String,
    pub(crate) high: String,
    pub(crate) estimate: String,
    pub(crate) powers_of_ten: String,
}

impl Temporaries {
    /// Each starts with `prefix`, and is numbered if it is taken.
    pub fn new(prefix: &str, levels: &Levels, is_taken: impl Fn(&str) -> bool) -> Self {
        let unit = match (levels.radix, levels.step) {
            (Radix::Ten, _) => "divisions",
            (_, 1) => "shifts",
            (_, 4) => "nibbles",
            (_, 8) => "bytes",
            _ => "groups",
        };
        let fresh = |word: &str| {
            let numbered = (2..).map(|number| format!("{prefix}{word}{number}"));
            let mut names = [format!("{prefix}{word}")].into_iter().chain(numbered);
            // Rust writes a table's name in capitals.
            let is_table = word == "powers_of_ten";
            names
                .find(|name| !(is_taken(name) || (is_table && is_taken(&name.to_uppercase()))))
                .expect("there are endless names")
        };
        Self {
            steps: fresh(unit),
            uncapped: fresh("uncapped"),
            quotient: fresh("quotient"),
            bits: fresh("bits"),
            digits: fresh("digits"),
            size: fresh("size"),
            magnitude: fresh("magnitude"),
            clamped: fresh("clamped"),
            high: fresh("high"),
            estimate: fresh("estimate"),
            powers_of_ten: fresh("powers_of_ten"),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Dialect {
    /// `avoids_casts` in a header for C++ too, where a C cast draws a warning.
    C {
        counter: ZeroCounter,
        avoids_casts: bool,
        is_constexpr: bool,
    },
    Cpp {
        counter: ZeroCounter,
        is_constexpr: bool,
    },
    /// `room` is the number of columns from the indentation to the line limit.
    Rust {
        version: u32,
        is_const: bool,
        /// No trait of the project has a `min` or a `max`, and the prelude is there.
        has_extremes: bool,
        room: usize,
    },
}

/// What counts leading zeros in C and C++.
#[derive(Clone, Debug, PartialEq)]
pub enum ZeroCounter {
    Builtin,
    /// From `<bit>`.
    Standard,
    /// `stdc_leading_zeros_ull`, or the project's own.
    Helper(Helper),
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
    /// Its width in the build where that is greatest.
    pub most_bits: u32,
    /// Some build has fewer than 32 bits.
    pub may_be_narrow: bool,
    pub may_be_signed: bool,
    /// Some build defines a name otherwise, so the type may be one of characters, which `<bit>` refuses.
    pub may_be_character: bool,
    /// It is a template's, and the standard library's traits confine it.
    pub is_confined: bool,
    /// Its type is not written beside it, so a spelling that names none is better.
    pub is_inferred: bool,
    /// Rust may not know its type yet where the rewrite stands.
    pub is_uninferred: bool,
}

impl Value {
    /// A variable whose type is the same in every build.
    pub fn exact(text: &str, type_name: &str, ty: IntType) -> Self {
        Self {
            text: text.to_owned(),
            type_name: type_name.to_owned(),
            ty,
            is_exact: true,
            most_bits: ty.width,
            may_be_narrow: ty.width < 32,
            may_be_signed: ty.signed,
            may_be_character: false,
            is_confined: false,
            is_inferred: false,
            is_uninferred: false,
        }
    }

    pub(crate) fn may_be_wide(&self) -> bool {
        self.most_bits > 64
    }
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
    /// A variable whose start value is gone.
    Assigned(String),
    /// A variable whose declaration moves here. `head` is that, up to the `=`.
    Declared {
        name: String,
        head: String,
    },
    Returned,
    /// The value of the rewrite as an expression.
    Yielded,
}

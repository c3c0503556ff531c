//! An expression that knows when it needs parentheses, and what it quotes from the source.

use std::fmt;

/// From tightest to loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// One name or one literal.
    Atom,
    Postfix,
    Prefix,
    /// Rust's `as`.
    Cast,
    Product,
    Sum,
    /// Shifts, bit operations and comparisons, whose order compilers warn about.
    Other,
    Choice,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    /// If it has several lines, each leading tab stands for one level of indentation.
    text: String,
    pub(crate) precedence: Precedence,
    /// The variables, constants and types in it, as the source spells them, once for each use.
    pub(crate) quotes: Vec<String>,
    /// The type that its outermost operation casts to.
    cast_type: Option<String>,
}

impl Expression {
    /// `parts` are all the expressions that `text` holds.
    pub(crate) fn new(text: String, precedence: Precedence, parts: &[&Self]) -> Self {
        let quotes = parts.iter().flat_map(|part| part.quotes.clone()).collect();
        Self { text, precedence, quotes, cast_type: None }
    }

    pub(crate) fn atom(text: impl ToString) -> Self {
        Self::new(text.to_string(), Precedence::Atom, &[])
    }

    /// A piece of the source.
    pub fn quoted(text: &str) -> Self {
        let outside_parentheses = text.split('(').next().unwrap_or(text).replace("->", "");
        let is_cast = outside_parentheses.starts_with("static_cast<");
        let is_call =
            !text.contains('(') || (text.ends_with(')') && text.matches('(').count() == 1);
        let precedence = match text.as_bytes() {
            [b'*', ..] => Precedence::Prefix,
            _ if text.chars().all(|c| c.is_alphanumeric() || c == '_') => Precedence::Atom,
            _ if is_call
                && (is_cast || !outside_parentheses.contains(|c| " +-*/%<>&|^?".contains(c))) =>
            {
                Precedence::Postfix
            }
            _ => Precedence::Choice,
        };
        Self { quotes: vec![text.to_owned()], ..Self::new(text.to_owned(), precedence, &[]) }
    }

    /// As the argument of a call, or in plain parentheses if `function` is empty.
    pub fn passed_to(&self, function: impl fmt::Display) -> Self {
        Self::new(format!("{function}({self})"), Precedence::Postfix, &[self])
    }

    /// The text for a place that allows `loosest`.
    pub(crate) fn within(&self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    pub(crate) fn is_cast(&self) -> bool {
        self.cast_type.is_some()
    }

    pub(crate) fn width(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn binary(&self, operator: &str, right: &Self) -> Self {
        let (precedence, left_limit, right_limit) = match operator {
            "*" | "/" => (Precedence::Product, Precedence::Product, Precedence::Cast),
            "+" | "-" => (Precedence::Sum, Precedence::Sum, Precedence::Product),
            _ => (Precedence::Other, Precedence::Prefix, Precedence::Prefix),
        };
        let text = format!("{} {operator} {}", self.within(left_limit), right.within(right_limit));
        Self::new(text, precedence, &[self, right])
    }

    pub(crate) fn plus(self, amount: i128) -> Self {
        match amount {
            0 => self,
            ..0 => self.binary("-", &Self::atom(amount.unsigned_abs())),
            _ => self.binary("+", &Self::atom(amount)),
        }
    }

    /// `operator` is `*` or `/`.
    pub(crate) fn scaled(self, operator: &str, factor: u128) -> Self {
        if factor == 1 { self } else { self.binary(operator, &Self::atom(factor)) }
    }

    /// With `suffix`, such as `.min(3)`, which holds `parts`.
    pub(crate) fn followed_by(&self, suffix: &str, parts: &[&Self]) -> Self {
        let text = self.within(Precedence::Postfix) + suffix;
        Self::new(text, Precedence::Postfix, &[&[self], parts].concat())
    }

    pub(crate) fn method(&self, name: &str, arguments: &[&Self]) -> Self {
        self.followed_by(&format!(".{name}({})", itertools::join(arguments, ", ")), arguments)
    }

    /// Cast as `spell` writes it, unless it is a cast to that type already.
    pub(crate) fn cast(
        self,
        type_name: &str,
        spell: impl Fn(&Self) -> (String, Precedence),
    ) -> Self {
        if self.cast_type.as_deref() == Some(type_name) {
            return self;
        }
        let (text, precedence) = spell(&self);
        let cast = Self::new(text, precedence, &[&self, &Self::quoted(type_name)]);
        Self { cast_type: Some(type_name.to_owned()), ..cast }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Small numbers in decimal; masks and powers of two in hexadecimal.
pub(crate) fn literal(value: u128) -> String {
    let is_binary = value.is_power_of_two() || value & value.wrapping_add(1) == 0;
    if value > 256 && is_binary { format!("{value:#x}") } else { value.to_string() }
}

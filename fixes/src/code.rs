//! Expression text that knows when it needs parentheses.

use std::fmt;

/// From tightest to loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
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

#[derive(Clone, Debug)]
pub(crate) struct Code {
    text: String,
    precedence: Precedence,
}

impl Code {
    pub fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence }
    }

    pub fn atom(text: impl ToString) -> Self {
        Self::new(text.to_string(), Precedence::Postfix)
    }

    /// A variable or a constant expression from the source.
    pub fn quoted(text: &str) -> Self {
        let outside_parentheses = text.split('(').next().unwrap_or(text).replace("->", "");
        let is_call =
            !text.contains('(') || (text.ends_with(')') && text.matches('(').count() == 1);
        let precedence = match text.as_bytes() {
            [b'*', ..] => Precedence::Prefix,
            _ if is_call && !outside_parentheses.contains(|c| " +-*/%<>&|^?".contains(c)) => {
                Precedence::Postfix
            }
            _ => Precedence::Choice,
        };
        Self::new(text.to_owned(), precedence)
    }

    /// The text for a place that allows `loosest`.
    pub fn within(&self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        let (precedence, left_limit, right_limit) = match operator {
            "*" | "/" => (Precedence::Product, Precedence::Product, Precedence::Cast),
            "+" | "-" => (Precedence::Sum, Precedence::Sum, Precedence::Product),
            _ => (Precedence::Other, Precedence::Prefix, Precedence::Prefix),
        };
        Self::new(
            format!("{} {operator} {}", self.within(left_limit), right.within(right_limit)),
            precedence,
        )
    }

    pub fn plus(self, amount: i128) -> Self {
        match amount {
            0 => self,
            ..0 => self.binary("-", &Self::atom(amount.unsigned_abs())),
            _ => self.binary("+", &Self::atom(amount)),
        }
    }

    /// `operator` is `*` or `/`.
    pub fn scaled(self, operator: &str, factor: u128) -> Self {
        if factor == 1 { self } else { self.binary(operator, &Self::atom(factor)) }
    }

    pub fn method(&self, call: &str) -> Self {
        Self::atom(format!("{}.{call}", self.within(Precedence::Postfix)))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Small numbers in decimal; masks and powers of two in hexadecimal.
pub(crate) fn literal(value: u128) -> String {
    let is_binary = value.is_power_of_two() || value & value.wrapping_add(1) == 0;
    if value > 256 && is_binary { format!("{value:#x}") } else { value.to_string() }
}

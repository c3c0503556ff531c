//! Expression text that knows when it needs parentheses.

use std::fmt;

/// From tightest to loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Binding {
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
    binding: Binding,
}

impl Code {
    pub fn new(text: String, binding: Binding) -> Self {
        Self { text, binding }
    }

    pub fn atom(text: impl ToString) -> Self {
        Self::new(text.to_string(), Binding::Postfix)
    }

    /// A variable or a constant expression from the source.
    pub fn quoted(text: &str) -> Self {
        let outside_parentheses = text.split('(').next().unwrap_or(text).replace("->", "");
        let is_call =
            !text.contains('(') || (text.ends_with(')') && text.matches('(').count() == 1);
        let binding = match text.as_bytes() {
            [b'*', ..] => Binding::Prefix,
            _ if is_call && !outside_parentheses.contains(|c| " +-*/%<>&|^?".contains(c)) => {
                Binding::Postfix
            }
            _ => Binding::Choice,
        };
        Self::new(text.to_owned(), binding)
    }

    /// The text for a place that allows `loosest`.
    pub fn within(&self, loosest: Binding) -> String {
        if self.binding <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        let (binding, left_limit, right_limit) = match operator {
            "*" | "/" => (Binding::Product, Binding::Product, Binding::Cast),
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            _ => (Binding::Other, Binding::Prefix, Binding::Prefix),
        };
        Self::new(
            format!("{} {operator} {}", self.within(left_limit), right.within(right_limit)),
            binding,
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
        Self::atom(format!("{}.{call}", self.within(Binding::Postfix)))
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

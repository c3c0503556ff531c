//! A function or macro that a rewrite calls in place of the builtin.

#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    /// As the call spells it.
    pub name: String,
    pub counts: Counts,
    /// That of its unsigned argument: 32 or 64.
    pub width: u32,
    /// The argument's type.
    pub parameter: String,
    pub takes: Takes,
    pub returns_int: bool,
}

/// Only the decimal count is ever given zero, which has one digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counts {
    DecimalDigits,
    FloorLog2,
    BitWidth,
    LeadingZeros,
}

/// Which arguments need no cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    /// A plain function converts them.
    AnyUnsigned,
    /// A template or a macro goes by the argument's width.
    SameWidth,
    /// An overload is chosen by the very type.
    SameType,
}

impl Helper {
    /// A plain function.
    pub fn function(name: &str, counts: Counts, width: u32, parameter: &str) -> Self {
        let (name, parameter) = (name.to_owned(), parameter.to_owned());
        Self { name, counts, width, parameter, takes: Takes::AnyUnsigned, returns_int: true }
    }

    /// The function of a probe's prelude that computes the same.
    pub(crate) fn model(&self) -> Self {
        let (counts, width) = (self.counts, self.width);
        let (name, parameter) = (format!("shiftlint_{counts:?}{width}"), format!("uint{width}_t"));
        Self { name, parameter, ..self.clone() }
    }
}

//! Exact integers, and the machine types that hold them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Wide enough for the sum or small multiple of any 128-bit values.
pub type Int = ethnum::I256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IntType {
    pub width: u32,
    pub signed: bool,
}

impl IntType {
    pub fn values(self) -> Interval {
        let count = Int::ONE << self.width;
        let min = if self.signed { -(count >> 1u32) } else { Int::ZERO };
        Interval { min, max: min + count - 1 }
    }

    /// The value of this type that has the same low bits as `value`.
    pub fn wrap(self, value: Int) -> Int {
        let min = self.values().min;
        (value.wrapping_sub(min) & ((Int::ONE << self.width) - 1)) + min
    }
}

impl fmt::Display for IntType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.width)
    }
}

/// The integers from `min` to `max`, both included. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interval {
    pub min: Int,
    pub max: Int,
}

impl Interval {
    pub fn new(min: impl Into<Int>, max: impl Into<Int>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub fn point(value: Int) -> Self {
        Self { min: value, max: value }
    }

    pub fn single(self) -> Option<Int> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        (min <= max).then_some(Self { min, max })
    }

    /// What is left below and above `hole`.
    pub fn without(self, hole: Self) -> impl Iterator<Item = Self> {
        let below = Self { min: self.min, max: self.max.min(hole.min - 1) };
        let above = Self { min: self.min.max(hole.max + 1), max: self.max };
        [below, above].into_iter().filter(|part| part.min <= part.max)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.single() {
            Some(value) => write!(f, "{value}"),
            None => write!(f, "{} to {}", self.min, self.max),
        }
    }
}

/// The number of bits in a value that is not negative; zero has none.
pub fn bit_width(value: Int) -> u32 {
    Int::BITS - value.leading_zeros()
}

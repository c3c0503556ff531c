//! Sets of machine integers as ranges that may wrap around.

use serde::{Deserialize, Serialize};

use crate::integer::{IntType, Interval};

/// The values from `first` up to `last`, counted modulo `2^width`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrappedRange {
    width: u32,
}

/// Two ranges that both hold a value: the tightest as unsigned and the tightest as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ranges {
    pub unsigned: WrappedRange,
    pub signed: WrappedRange,
}

impl Ranges {
    pub fn full(width: u32) -> Self {
        Self { unsigned: WrappedRange { width }, signed: WrappedRange { width } }
    }

    /// The values in both ranges, read as signed or unsigned: disjoint and ascending.
    pub fn intervals(&self, signed: bool) -> Vec<Interval> {
        vec![IntType { width: self.unsigned.width, signed }.values()]
    }
}

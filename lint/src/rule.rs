//! The rules.

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::{Radix, Recurrence, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    DigitCountLoop,
    VarintSizeLoop,
    DecimalDigitLoop,
    BitWidthLoop,
    SizeLadder,
}

impl Rule {
    pub const ALL: [Self; 5] = [
        Self::DigitCountLoop,
        Self::VarintSizeLoop,
        Self::DecimalDigitLoop,
        Self::BitWidthLoop,
        Self::SizeLadder,
    ];
    pub const DEFAULT: [Self; 3] =
        [Self::DigitCountLoop, Self::VarintSizeLoop, Self::DecimalDigitLoop];

    pub fn of(recurrence: &Recurrence) -> Self {
        match (recurrence.shape, recurrence.levels.radix, recurrence.levels.step) {
            (Shape::Ladder, ..) => Self::SizeLadder,
            (_, Radix::Ten, _) => Self::DecimalDigitLoop,
            (_, Radix::Two, 1) => Self::BitWidthLoop,
            (_, Radix::Two, 7) => Self::VarintSizeLoop,
            (_, Radix::Two, _) => Self::DigitCountLoop,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DigitCountLoop => "digit-count-loop",
            Self::VarintSizeLoop => "varint-size-loop",
            Self::DecimalDigitLoop => "decimal-digit-loop",
            Self::BitWidthLoop => "bit-width-loop",
            Self::SizeLadder => "size-ladder",
        }
    }
}

//! Closed forms: a staircase's level as a formula in the digits of its input.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::integer::{Int, Interval, bit_width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Radix {
    Two,
    Ten,
}

impl Radix {
    pub fn base(self) -> Int {
        match self {
            Self::Two => Int::new(2),
            Self::Ten => Int::new(10),
        }
    }

    /// Zero has none.
    pub fn digits(self, value: Int) -> u32 {
        match self {
            Self::Two => bit_width(value),
            Self::Ten => value.as_u128().checked_ilog10().map_or(0, |log| log + 1),
        }
    }
}

/// How a negative input is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    /// There is none.
    NeverNegative,
    /// Like the smallest inputs, as by `while (x > 0)`.
    Lowest,
    /// By `|x|`, as by truncating division.
    Magnitude,
    /// By `~x`, as by signed LEB128.
    Complement,
    /// By its bits read as unsigned.
    Reinterpreted,
}

impl Sign {
    /// The value that stands for `input`, of `width` bits.
    pub fn size(self, input: Int, width: u32) -> Int {
        match self {
            _ if input >= 0 => input,
            Self::NeverNegative | Self::Lowest => Int::ZERO,
            Self::Magnitude => -input,
            Self::Complement => !input,
            Self::Reinterpreted => input + (Int::ONE << width),
        }
    }
}

/// A regular staircase. Level `k`, from 1 to `top`, starts at the size
/// `factor * radix^(exponent + step * (k - 1))`, plus one if `strict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Levels {
    pub radix: Radix,
    /// Digits per level: the shift amount, or the power of ten.
    pub step: u32,
    pub sign: Sign,
    pub factor: u128,
    pub exponent: u32,
    pub strict: bool,
    pub top: u32,
    /// The sizes that occur.
    pub sizes: Interval,
}

/// What is counted: `(size(x) - minus_one) / divisor | mask`, unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operand {
    pub sign: Sign,
    pub minus_one: bool,
    pub divisor: u128,
    pub mask: u128,
    pub may_be_zero: bool,
}

/// One spelling of a count: `(digits(operand) * multiplier + bias) / divisor`, never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Count {
    pub radix: Radix,
    pub operand: Operand,
    pub multiplier: u32,
    pub bias: i32,
    pub divisor: u32,
    /// The count on level 0.
    pub lowest: u32,
    /// Smaller sizes give `lowest` and bypass the formula. Under `Sign::Lowest` the test is signed.
    pub from: Option<u128>,
    /// From this size on, the count stays at this value.
    pub cap: Option<(u128, u32)>,
}

impl Levels {
    /// The smallest size on `level`, which is at least 1.
    pub fn start_of(&self, level: u32) -> Int {
        let power = self.radix.base().saturating_pow(self.exponent + self.step * (level - 1));
        power.saturating_mul(self.factor.into()).saturating_add(self.strict.into())
    }

    pub fn level_of(&self, size: Int) -> u32 {
        (1..=self.top).take_while(|&level| self.start_of(level) <= size).count() as u32
    }

    /// Equal spellings of `lowest + level`, plainest first.
    pub fn spellings(&self, lowest: u32) -> Vec<Count> {
        let plain = self.plain(lowest);
        let scaled = (3..=9).find_map(|shift| self.scaled(&plain, 1 << shift));
        [Some(plain), scaled].into_iter().flatten().collect()
    }

    fn plain(&self, lowest: u32) -> Count {
        let wraps = self.strict && self.sizes.min == 0;
        let guarded = wraps || self.sign == Sign::Lowest;
        let from = guarded.then(|| self.start_of(1));
        let mut smallest = self.reduced(from.unwrap_or(self.sizes.min));
        // With fewer digits than this, the formula would fall below level 0.
        let fewest_digits = (self.exponent + 1).saturating_sub(self.step);
        let too_short = self.radix.digits(smallest) < fewest_digits;
        let (from, mask) = match self.radix {
            Radix::Ten if too_short && fewest_digits > 1 => (Some(self.start_of(1)), 0),
            Radix::Two if too_short && fewest_digits > 1 => (from, (1 << self.exponent) - 1),
            // Powers of two and ten are even, so the low bit moves only zero, within level 0.
            _ => (from, u128::from(smallest == 0 && self.exponent > 0)),
        };
        if let Some(from) = from {
            smallest = self.reduced(from);
        }
        let capped = self.start_of(self.top + 1) <= self.sizes.max;
        Count {
            radix: self.radix,
            operand: Operand {
                sign: self.sign,
                minus_one: self.strict,
                divisor: self.factor,
                mask,
                may_be_zero: smallest == 0 && mask == 0,
            },
            multiplier: 1,
            bias: (self.step * (lowest + 1)) as i32 - 1 - self.exponent as i32,
            divisor: self.step,
            lowest,
            from: from.map(Int::as_u128),
            cap: capped.then(|| (self.start_of(self.top).as_u128(), lowest + self.top)),
        }
    }

    fn reduced(&self, size: Int) -> Int {
        (size - Int::from(self.strict)) / Int::from(self.factor)
    }

    /// `plain` with its division turned into a multiplication and a division by `power_of_two`.
    fn scaled(&self, plain: &Count, power_of_two: u32) -> Option<Count> {
        if plain.divisor.is_power_of_two() || self.radix == Radix::Ten {
            return None;
        }
        // The top of level 0 too, for a dialect that clamps where another tests.
        let smallest = plain.from.map_or(self.sizes.min, |from| Int::from(from - 1));
        let fewest = bit_width(self.reduced(smallest) | Int::from(plain.operand.mask));
        // Whole machine widths, so that the spelling also serves a build with other ranges.
        let most = bit_width(self.sizes.max).next_power_of_two().max(32);
        let nearest = power_of_two / plain.divisor;
        [nearest, nearest + 1].into_iter().find_map(|multiplier| {
            let slack = |digits: u32| {
                plain.of_digits(digits) * power_of_two as i32 - (digits * multiplier) as i32
            };
            let least = (fewest..=most).map(slack).max()?;
            let greatest = (fewest..=most).map(slack).min()? + power_of_two as i32 - 1;
            let bias = (least..=greatest).max_by_key(|bias| bias.trailing_zeros())?;
            Some(Count { multiplier, bias, divisor: power_of_two, ..*plain })
        })
    }
}

impl Count {
    fn of_digits(&self, digits: u32) -> i32 {
        ((digits * self.multiplier) as i32 + self.bias) / self.divisor as i32
    }

    /// The count for an input of `width` bits.
    pub fn evaluate(&self, input: Int, width: u32) -> u32 {
        let Operand { sign, minus_one, divisor, mask, .. } = self.operand;
        let size = sign.size(input, width);
        match (self.from, self.cap) {
            (Some(from), _) if size < Int::from(from) => self.lowest,
            (_, Some((from, cap))) if size >= Int::from(from) => cap,
            _ => {
                let operand =
                    ((size - Int::from(minus_one)) / Int::from(divisor)) | Int::from(mask);
                self.of_digits(self.radix.digits(operand)) as u32
            }
        }
    }
}

/// The mathematical reading, such as `max(ceil(bits / 4), 1)`.
impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Operand { sign, minus_one, divisor, mask, .. } = self.operand;
        let mut operand = match sign {
            Sign::Magnitude => "|x|",
            Sign::Complement => "x ^ sign",
            _ => "x",
        }
        .to_owned();
        if minus_one {
            operand = format!("{operand} - 1");
        }
        if divisor > 1 {
            operand = if operand.contains(' ') { format!("({operand})") } else { operand };
            operand = format!("{operand} / {divisor}");
        }
        let unit = if self.radix == Radix::Two { "bits" } else { "digits" };
        let mut text = if operand == "x" { unit.to_owned() } else { format!("{unit}({operand})") };
        if self.multiplier > 1 {
            text = format!("{text} * {}", self.multiplier);
        }
        let offset = self.bias - (self.divisor as i32 - 1);
        if offset != 0 {
            text = format!("{text} {} {}", if offset < 0 { '-' } else { '+' }, offset.abs());
        }
        if self.divisor > 1 {
            let numerator = if offset == 0 { text } else { format!("({text})") };
            text = format!("ceil({numerator} / {})", self.divisor);
        }
        let clamps = self.from.is_some() || mask > 0;
        if clamps && (self.bias < (self.lowest * self.divisor) as i32 || minus_one) {
            text = format!("max({text}, {})", self.lowest);
        }
        match self.cap {
            Some((_, cap)) => write!(f, "min({text}, {cap})"),
            None => f.write_str(&text),
        }
    }
}

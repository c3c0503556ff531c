//! `while (v >= 128) { v >>= 7; n++; }`

use shiftlint_recurrence::{Radix, Shape};
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "varint-size-loop",
    is_default: true,
    documentation: include_str!("varint-size-loop.md"),
    triggers: &[Trigger::Loop],
    matches: |it| it.shape == Shape::Loop && it.levels.radix == Radix::Two && it.levels.step == 7,
    plan: CLOSED_FORM,
};

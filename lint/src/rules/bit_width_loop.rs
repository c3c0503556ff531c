//! `while (v) { v >>= 1; n++; }`

use shiftlint_recurrence::{Radix, Shape};
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "bit-width-loop",
    is_default: false,
    documentation: include_str!("bit-width-loop.md"),
    triggers: &[Trigger::OneBitLoop],
    matches: |it| it.shape == Shape::Loop && it.levels.radix == Radix::Two && it.levels.step == 1,
    plan: CLOSED_FORM,
};

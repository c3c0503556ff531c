//! `while (v) { v >>= 1; n++; }`

use shiftlint_recurrence::{Radix, Shape};

use super::rule::{CLOSED_FORM, Rule, Trigger};

pub const RULE: Rule = Rule {
    name: "bit-width-loop",
    is_default: false,
    documentation: include_str!("bit-width-loop.md"),
    trigger: Trigger::OneBitLoop,
    matches: |it| it.shape == Shape::Loop && it.levels.radix == Radix::Two && it.levels.step == 1,
    plan: CLOSED_FORM,
};

//! `while (v >= 16) { v >>= 4; n++; }`

use shiftlint_recurrence::{Radix, Shape};
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "digit-count-loop",
    is_default: true,
    documentation: include_str!("digit-count-loop.md"),
    triggers: &[Trigger::Loop],
    matches: |it| {
        it.shape == Shape::Loop
            && it.levels.radix == Radix::Two
            && ![1, 7].contains(&it.levels.step)
    },
    plan: CLOSED_FORM,
};

//! `while (v >= 10) { v /= 10; n++; }`

use shiftlint_recurrence::{Radix, Shape};
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "decimal-digit-loop",
    is_default: true,
    documentation: include_str!("decimal-digit-loop.md"),
    triggers: &[Trigger::Loop],
    matches: |it| it.shape == Shape::Loop && it.levels.radix == Radix::Ten,
    plan: CLOSED_FORM,
};
